// Takes one task's pull request one step nearer to being merged.

import type { CommitId } from '../kernel/git/repository.ts';
import { diffTrees } from '../kernel/git/trees.ts';
import { POLICY_FILE } from '../kernel/policy/policy.ts';
import { requireRepository } from '../kernel/project.ts';
import type { Admission } from '../queue/admission.ts';
import { Backlog } from '../tasks/backlog.ts';
import { recordIncident } from '../tasks/incidents/record.ts';
import type { Pull } from '../tasks/task.ts';
import { checkStateOf } from './checks.ts';
import { note, type PullContext, type PullTurn } from './context.ts';
import type { PullRequest, Review } from './github.ts';
import { confirmMerge, isMergeable } from './merge.ts';
import { announce, freshBranch, publish, WAITS_FOR_GITHUB } from './publish.ts';
import { amendByReviews, reviewersWho, reviewsByWriters } from './reviews.ts';
import { chooseMethod, type MergeMethod } from './rules.ts';

const WORKFLOW_GRACE_MS = 60_000;

/** The commit that a pull request's head is on, and the paths in which the two differ. */
type PullChange = { base: CommitId; paths: string[] };

/** A pull request that may join a batch. */
export interface ReadyPull extends PullChange {
  admission: Admission;
  request: PullRequest;
  method: MergeMethod;
}

interface OwnPull {
  pull: Pull;
  push: Pull['pushes'][number];
  request: PullRequest;
}

/** `heads` has the remote's branches, by ref. Git knows them sooner than GitHub's API does. */
export async function advance(turn: PullTurn, heads: Map<string, string>): Promise<ReadyPull | undefined> {
  const { onto, admission } = turn;
  const { pull } = admission.task;
  if (!pull) return void (await publish(turn, freshBranch(admission)));
  const { branch } = pull;
  const number = pull.number ?? (await turn.github.findPull(branch))?.number;
  const request = number === undefined ? undefined : await turn.github.pull(number, onto.judge.signal);
  const head = heads.get(`refs/heads/${branch}`) as CommitId | undefined;
  const pushOf = (commit?: CommitId) => pull.pushes.findLast((push) => push.head === commit);
  const push = pushOf(head);
  const theirs = [request?.mergedAs ? undefined : head, request?.head].find((commit) => commit && !pushOf(commit));

  if (theirs || (request && (request.state !== 'open' || request.base !== onto.branch)))
    await conclude(turn, pull, request, theirs);
  else if (push?.attempt !== admission.attempt.number) await publish(turn, { branch, head });
  else if (!request || pull.head !== head) await announce(turn, branch, push);
  else if (request.head !== head) note(turn, 'checking', WAITS_FOR_GITHUB);
  else return weigh(turn, { pull, push, request });
  return undefined;
}

/** It was merged, or a person has stepped in. Assay writes to it no more. */
async function conclude(turn: PullTurn, pull: Pull, request?: PullRequest, theirs?: CommitId): Promise<void> {
  const { onto, admission } = turn;
  const { task, attempt } = admission;
  const lastPushed = pull.pushes.at(-1)?.attempt ?? 0;
  const isOlderWork = !theirs && pull.pushes.findLast(({ head }) => head === request?.head)?.attempt !== attempt.number;
  // A retry is a person's word that they want another.
  if (lastPushed <= task.retriedAfter || (request?.state === 'merged' && isOlderWork))
    return publish(turn, freshBranch(admission));

  const seen = { number: request?.number, url: request?.url, head: theirs ?? request?.head };
  const again = `\`assay task retry ${task.id}\` makes the change again, in a new pull request.`;
  if (request?.mergedAs && request.base === onto.branch) {
    note(turn, 'merging', 'It was merged on GitHub.', seen);
    await confirmMerge(turn, request.mergedAs, !theirs);
  } else if (request && request.state !== 'open') {
    const why = `A person ${request.mergedAs ? 'merged it into another branch' : 'closed it'}, so Assay leaves it alone. ${again}`;
    turn.project.log.transaction(() => {
      if (note(turn, 'closed', why, seen))
        new Backlog(turn.project).record({ type: 'task.failed', task: task.id, why });
    });
  } else {
    const deed = theirs ? 'pushed to it' : 'changed its base';
    note(turn, 'taken-over', `A person ${deed}, so Assay leaves it alone. ${again}`, seen);
  }
}

/** It is open, and holds this attempt's change with its receipt. */
async function weigh(turn: PullTurn, ours: OwnPull): Promise<ReadyPull | undefined> {
  const { onto, admission } = turn;
  const { pull, push, request } = ours;
  const { mergeability } = request;
  const reviews = await reviewsByWriters(turn, request.number);
  if (await amendByReviews(turn, request.number, reviews)) return undefined;
  const paths = await pathsChanged(turn, push.base, push.head);
  if (!paths || (await needsUpdate(turn, ours, paths, reviews)))
    return void (await publish(turn, { branch: pull.branch, head: push.head }));

  const checks = await hostedCheckState(turn, ours);
  const method = chooseMethod(turn.rules, onto.policy.land);
  const objectors = reviewersWho('CHANGES_REQUESTED', reviews);
  if (checks.state === 'failed') noteDrift(turn, push.head, checks.names);
  else if (checks.state === 'pending')
    note(turn, 'checking', `It waits for hosted checks: ${checks.names.join(', ')}.`);
  else if (typeof method !== 'string') note(turn, 'held', method.why);
  else if (objectors.length > 0)
    note(turn, 'held', `It waits for an approval by ${objectors.join(', ')}, who asked for changes.`);
  else if (mergeability === 'draft') note(turn, 'held', 'A person made it a draft.');
  else if (mergeability === 'blocked')
    note(turn, 'held', `GitHub's rules for ${onto.branch} hold it. ${whyBlocked(reviews)}`);
  else if (!isMergeable(request)) note(turn, 'checking', WAITS_FOR_GITHUB);
  else {
    note(turn, 'queued', 'It is green, and waits its turn to merge.');
    return { admission, request, method, base: push.base, paths };
  }
  return undefined;
}

function whyBlocked(reviews: Review[]): string {
  const dismissed = reviewersWho('DISMISSED', reviews).join(', ');
  return dismissed
    ? `The review by ${dismissed} was dismissed, as GitHub may do after a push.`
    : 'Most often it needs a review.';
}

/**
 * A head that fell behind is brought up to date. After the first time, or an approval, only where it must be: a push
 * restarts its hosted checks, and may dismiss the approval. Either way, it is judged on the tip before it merges.
 */
async function needsUpdate(
  turn: PullTurn,
  { pull, push, request }: OwnPull,
  paths: string[],
  reviews: Review[],
): Promise<boolean> {
  const { tip } = turn.onto;
  if (push.base === tip) return false;
  const isFirstTime = pull.pushes.every(({ attempt, base }) => attempt !== push.attempt || base === push.base);
  const isApproved = reviewersWho('APPROVED', reviews).length > 0;
  if ((isFirstTime && !isApproved) || ['behind', 'dirty'].includes(request.mergeability)) return true;
  return !(await mergesPlainly(turn, { base: push.base, paths }, tip));
}

/** Where both sides changed a file, GitHub's merge may not be the tree that Assay judges. A new policy needs a new receipt. */
export async function mergesPlainly(
  { project }: PullContext,
  { base, paths }: PullChange,
  tip: CommitId,
): Promise<boolean> {
  if (base === tip) return true;
  const repository = requireRepository(project);
  if (!(await repository.isAncestor(base, tip))) return false;
  const sensitive = new Set([POLICY_FILE, ...paths]);
  return !(await diffTrees(repository, base, tip)).some(({ path }) => sensitive.has(path));
}

/** Undefined where git has since collected the commit. */
async function pathsChanged({ project }: PullContext, from: CommitId, to: CommitId): Promise<string[] | undefined> {
  const repository = requireRepository(project);
  if (!(await repository.findCommit(to))) return undefined;
  return (await diffTrees(repository, from, to)).map(({ path }) => path);
}

async function hostedCheckState({ project, github, rules, onto }: PullTurn, { push, request }: OwnPull) {
  const { head, time } = push;
  const workflows = ['ls-tree', '--full-tree', head, '.github/workflows/'];
  const isEarly =
    Date.now() - Date.parse(time) < WORKFLOW_GRACE_MS && (await requireRepository(project).git(workflows)).text !== '';
  const { reported, isPartial } = await github.checks(head);
  const summary = isPartial ? request.mergeability : undefined;
  return checkStateOf(reported, { required: rules.checks, named: onto.policy.land.checks, isEarly, summary });
}

function noteDrift(turn: PullTurn, commit: CommitId, names: string[]): void {
  const { project, admission } = turn;
  const { task, attempt } = admission;
  const summary = `Assay admitted it, and hosted checks failed: ${names.join(', ')}.`;
  const why = `${summary} Run them again on GitHub, or \`assay task retry ${task.id} --note "…"\`.`;
  project.log.transaction(() => {
    if (!note(turn, 'checks-failed', why) || task.pull?.state === 'checks-failed') return;
    const evidence = attempt.judged?.verdict;
    recordIncident(project, { class: 'ci-drift', task: task.id, attempt: attempt.number, commit, summary, evidence });
  });
}
