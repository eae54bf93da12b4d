// Takes one task's pull request one step nearer to being merged.
import type { CommitId } from '../kernel/git/repository.ts';
import { diffTrees } from '../kernel/git/trees.ts';
import { POLICY_FILE } from '../kernel/policy/policy.ts';
import { requireRepository } from '../kernel/project.ts';
import type { Admission } from '../queue/admission.ts';
import type { TargetState } from '../queue/queue.ts';
import { Backlog } from '../tasks/backlog.ts';
import { recordIncident } from '../tasks/incidents/record.ts';
import type { Pull } from '../tasks/task.ts';
import { type CheckState, checkStateOf } from './checks.ts';
import { note, type PullContext } from './context.ts';
import type { PullRequest } from './github.ts';
import { confirmMerge, isMergeable } from './merge.ts';
import { announce, freshBranch, publish, WAITS_FOR_GITHUB } from './publish.ts';

const WORKFLOW_GRACE_MS = 60_000;

/** A pull request that may join a batch. */
export interface ReadyPull {
  admission: Admission;
  request: PullRequest;
  /** The commit that its head is on, and the paths in which the two differ. */
  base: CommitId;
  paths: string[];
}

interface OwnPull {
  pull: Pull;
  push: Pull['pushes'][number];
  request: PullRequest;
}

/** `heads` has the remote's branches, by ref. Git knows them sooner than GitHub's API does. */
export async function advance(
  context: PullContext,
  onto: TargetState,
  admission: Admission,
  heads: Map<string, string>,
): Promise<ReadyPull | undefined> {
  const { pull } = admission.task;
  if (!pull) return void (await publish(context, onto, admission, freshBranch(admission)));
  const { branch } = pull;
  const number = pull.number ?? (await context.github.findPull(branch))?.number;
  const request = number === undefined ? undefined : await context.github.pull(number, onto.context.signal);
  const head = heads.get(`refs/heads/${branch}`) as CommitId | undefined;
  const pushOf = (commit?: CommitId) => pull.pushes.findLast((push) => push.head === commit);
  const push = pushOf(head);
  const theirs = [request?.mergedAs ? undefined : head, request?.head].find((commit) => commit && !pushOf(commit));

  if (theirs || (request && (request.state !== 'open' || request.base !== onto.branch)))
    await conclude(context, onto, admission, pull, request, theirs);
  else if (push?.attempt !== admission.attempt.number) await publish(context, onto, admission, { branch, head });
  else if (!request || pull.head !== head) await announce(context, onto, admission, branch, push);
  else if (request.head !== head) note(context, admission, 'checking', WAITS_FOR_GITHUB);
  else return weigh(context, onto, admission, { pull, push, request });
  return undefined;
}

/** It was merged, or a person has stepped in. Assay writes to it no more. */
async function conclude(
  context: PullContext,
  onto: TargetState,
  admission: Admission,
  pull: Pull,
  request: PullRequest | undefined,
  theirs: CommitId | undefined,
): Promise<void> {
  const { task, attempt } = admission;
  const lastPushed = pull.pushes.at(-1)?.attempt ?? 0;
  const isOlderWork = !theirs && pull.pushes.findLast(({ head }) => head === request?.head)?.attempt !== attempt.number;
  // A retry is a person's word that they want another.
  if (lastPushed <= task.retriedAfter || (request?.state === 'merged' && isOlderWork))
    return publish(context, onto, admission, freshBranch(admission));

  const seen = { number: request?.number, url: request?.url, head: theirs ?? request?.head };
  const again = `\`assay task retry ${task.id}\` makes the change again, in a new pull request.`;
  if (request?.mergedAs && request.base === onto.branch) {
    note(context, admission, 'merging', 'It was merged on GitHub.', seen);
    await confirmMerge(context, onto, admission, request.mergedAs, !theirs);
  } else if (request && request.state !== 'open') {
    const why = `A person ${request.mergedAs ? 'merged it into another branch' : 'closed it'}, so Assay leaves it alone. ${again}`;
    context.project.log.transaction(() => {
      if (note(context, admission, 'closed', why, seen))
        new Backlog(context.project).record({ type: 'task.failed', task: task.id, why });
    });
  } else {
    const deed = theirs ? 'pushed to it' : 'changed its base';
    note(context, admission, 'taken-over', `A person ${deed}, so Assay leaves it alone. ${again}`, seen);
  }
}

/** It is open, and holds this attempt's change with its receipt. */
async function weigh(
  context: PullContext,
  onto: TargetState,
  admission: Admission,
  ours: OwnPull,
): Promise<ReadyPull | undefined> {
  const { pull, push, request } = ours;
  const { mergeability } = request;
  const paths = await pathsChanged(context, push.base, push.head);
  if (!paths || (await needsUpdate(context, onto, ours, paths)))
    return void (await publish(context, onto, admission, { branch: pull.branch, head: push.head }));

  const checks = await hostedCheckState(context, onto, push);
  if (checks.state === 'failed') noteDrift(context, admission, push.head, checks.names);
  else if (checks.state === 'pending')
    note(context, admission, 'checking', `It waits for hosted checks: ${checks.names.join(', ')}.`);
  else if (onto.policy.land.merge === 'never') note(context, admission, 'held', 'It waits for a person to merge it.');
  else if (mergeability === 'draft') note(context, admission, 'held', 'A person made it a draft.');
  else if (mergeability === 'blocked')
    note(context, admission, 'held', `GitHub's rules for ${onto.branch} hold it. Most often it needs a review.`);
  else if (!isMergeable(request)) note(context, admission, 'checking', WAITS_FOR_GITHUB);
  else {
    note(context, admission, 'queued', 'It is green, and waits its turn to merge.');
    return { admission, request, base: push.base, paths };
  }
  return undefined;
}

/**
 * A head that fell behind is brought up to date. After the first time, only where it must be: on a busy target its
 * hosted checks would never finish. The queue judges it on the present tip before it merges, in either case.
 */
async function needsUpdate(
  context: PullContext,
  { tip }: TargetState,
  { pull, push, request }: OwnPull,
  paths: string[],
): Promise<boolean> {
  if (push.base === tip) return false;
  const isFirstTime = pull.pushes.every(({ attempt, base }) => attempt !== push.attempt || base === push.base);
  if (isFirstTime || ['behind', 'dirty'].includes(request.mergeability)) return true;
  return !(await mergesPlainly(context, { base: push.base, paths }, tip));
}

/** Where both sides changed a file, GitHub's merge may not be the tree that Assay judges. A new policy needs a new receipt. */
export async function mergesPlainly(
  context: PullContext,
  { base, paths }: Pick<ReadyPull, 'base' | 'paths'>,
  tip: CommitId,
): Promise<boolean> {
  if (base === tip) return true;
  const repository = requireRepository(context.project);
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

async function hostedCheckState(
  context: PullContext,
  { policy }: TargetState,
  { head, time }: OwnPull['push'],
): Promise<CheckState> {
  const workflows = ['ls-tree', '--full-tree', head, '.github/workflows/'];
  const isEarly =
    Date.now() - Date.parse(time) < WORKFLOW_GRACE_MS &&
    (await requireRepository(context.project).git(workflows)).text !== '';
  return checkStateOf(await context.github.checks(head), {
    required: context.required,
    named: policy.land.checks,
    isEarly,
  });
}

function noteDrift(context: PullContext, admission: Admission, commit: CommitId, names: string[]): void {
  const { project } = context;
  const { task, attempt } = admission;
  const summary = `Assay admitted it, and hosted checks failed: ${names.join(', ')}.`;
  const why = `${summary} Run them again on GitHub, or \`assay task retry ${task.id} --note "…"\`.`;
  project.log.transaction(() => {
    if (!note(context, admission, 'checks-failed', why) || task.pull?.state === 'checks-failed') return;
    const evidence = attempt.judged?.verdict;
    recordIncident(project, { class: 'ci-drift', task: task.id, attempt: attempt.number, commit, summary, evidence });
  });
}
