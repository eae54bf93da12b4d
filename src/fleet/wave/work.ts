import type { AgentEnding } from '../../agents/agent.ts';
import type { LaneTree } from '../../agents/lane/stage.ts';
import type { Verdict } from '../../judge/verdict.ts';
import { diffTrees } from '../../kernel/git/trees.ts';
import { requireRepository } from '../../kernel/project.ts';
import { errorReason, type Reason, refusal } from '../../kernel/reason.ts';
import { acceptedOn } from '../../tasks/accepted.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { submissionOf } from '../../tasks/contract.ts';
import { examinerOf, wantsExam } from '../../tasks/exam.ts';
import { type LaneResult, ranItsCourse, specOf } from '../../tasks/task.ts';
import { agentsOf, type Job, runLane } from '../lanes/lane.ts';
import { needsReview, reviewerOf, runReview, withReview } from '../lanes/review.ts';
import { strengthen } from '../lanes/strengthen.ts';
import { conclude, mayResit, withExamSettled } from './conclude.ts';

const LEAST_TO_SHARE = 3;

export type WorkResult =
  | { kind: 'judged' | 'asked' }
  /** Nothing was judged, and nothing is wrong with Assay or the repository. `blocked`: its agent could not start. */
  | { kind: 'released'; why: string; blocked?: boolean }
  /** `inBase`: every task on this base would meet it. `lasting`: so would another try in this wave. */
  | { kind: 'error'; reasons: Reason[]; inBase?: true; lasting?: true };

/** One attempt, from the baseline to the verdict. Work that an earlier wave finished is only judged. */
export async function work(job: Job): Promise<WorkResult> {
  const { project, task, attempt, policy, site } = job;
  if (!attempt.lane) {
    // Asked for now, so that a missing agent is found before anything is run or paid for.
    site.requireAgent(attempt.agent);
    if (wantsExam(task, policy)) site.requireAgent(examinerOf(task, policy) as string);
    if (task.options.review) site.requireAgent(reviewerOf(job));
    site.onStep?.('baseline');
    const { reasons } = await site.ask('baseline', { base: attempt.base });
    if (reasons.length > 0) return { kind: 'error', reasons, inBase: true };
    site.onStep?.(attempt.stage === 'spec' ? 'spec' : 'agent');
  }
  const { lane, examEnding } = await workBesideExaminer(job);
  if (!ranItsCourse(lane)) return cutShort(lane.ending);
  if (lane.question) {
    new Backlog(project).record({ type: 'task.asked', task: task.id });
    return { kind: 'asked' };
  }
  if (examEnding) return cutShort(examEnding);

  const current = () => ({ ...job, task: new Backlog(project).get(task.id) });
  const judgeWork = (tree: LaneTree) => verdictOn(current(), tree);
  const judged = await strengthen(job, { lane, verdict: await judgeWork(lane.snapshot) }, judgeWork);
  let verdict = withExamSettled(current().task, policy, judged.verdict);
  const stands = attempt.stage === 'impl' && ['admitted', 'needs-approval'].includes(verdict.outcome);
  if (stands && needsReview(current().task, verdict)) {
    site.onStep?.('review');
    const review = await runReview(job, judged.lane.snapshot.tree);
    if (review.ending.kind === 'interrupted' || review.ending.kind === 'unavailable') return cutShort(review.ending);
    verdict = withReview(verdict, job, review);
  }
  if (verdict.outcome === 'error') return { kind: 'error', reasons: verdict.reasons };
  conclude(project, policy, task.id, verdict, verdict.outcome);
  return { kind: 'judged' };
}

/**
 * Both run to their end, since what either leaves is kept whatever becomes of the other.
 * Only a question stops the examiner: its answer will call for a new exam.
 */
async function workBesideExaminer(job: Job): Promise<{ lane: LaneResult; examEnding?: AgentEnding }> {
  const { task, attempt, policy, site } = job;
  const worked = Promise.resolve(attempt.lane ?? runLane(job));
  if (attempt.stage === 'spec' || attempt.lane?.question || !wantsExam(task, policy)) return { lane: await worked };
  const asked = new AbortController();
  const signal = AbortSignal.any([asked.signal, site.signal ?? []].flat());
  const examined = import('../exam/examine.ts').then(({ examine }) => examine({ ...job, site: { ...site, signal } }));
  const afterWork = (lane: LaneResult) =>
    ranItsCourse(lane) && lane.question ? asked.abort() : site.onStep?.('examiner');
  await Promise.allSettled([worked.then(afterWork), examined]);
  return { lane: await worked, examEnding: asked.signal.aborted ? undefined : await examined };
}

async function verdictOn(job: Job, work: LaneTree): Promise<Verdict> {
  const { project, task, attempt, policy, site } = job;
  const submission = await submissionOf(project, task, attempt, work);
  if (attempt.stage === 'spec') return site.ask('spec', submission, agentsOf(job));
  const accepted = await acceptedOn(project, attempt.base, site);
  const shortcuts = { mayDefer: sharesQueue(job), mayResit: mayResit(task, policy) };
  const verdict = await site.ask('change', { ...submission, accepted, ...shortcuts }, agentsOf(job));
  const touched = await touchedSpec(job, work, Object.keys(submission.tests));
  if (touched.length === 0 || verdict.outcome === 'error') return verdict;
  return { ...verdict, outcome: 'refused', reasons: [...touched, ...verdict.reasons] };
}

/** Leaving tests to the merge queue pays only where others share that run, and the queue has not failed the task. */
function sharesQueue({ project, task }: Job): boolean {
  const { queued, running, admitted } = new Backlog(project).counts();
  return queued + running + admitted >= LEAST_TO_SHARE && !task.attempts.some(({ reopened }) => reopened);
}

/** What SPEC wrote is fixed for IMPL: not even approval lets it through. */
async function touchedSpec({ project, task }: Job, snapshot: LaneTree, tests: string[]): Promise<Reason[]> {
  const spec = specOf(task)?.lane?.snapshot;
  const changes = spec ? await diffTrees(requireRepository(project), spec.tree, snapshot.tree) : [];
  return changes
    .filter(({ path }) => tests.includes(path))
    .map(({ path: file }) =>
      refusal('spec-touched', `${file} belongs to the SPEC stage, and IMPL may not change it.`, { where: { file } }),
    );
}

function cutShort(ending: AgentEnding): WorkResult {
  if (ending.kind === 'error') return { kind: 'error', reasons: [errorReason('agent-error', ending.message)] };
  if (ending.kind === 'unavailable') return { kind: 'released', why: 'Its agent is paused. No attempt was spent.' };
  return { kind: 'released', why: 'Its lane was cut short. The work was kept, and no attempt was spent.' };
}
