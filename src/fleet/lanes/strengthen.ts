// Mutants that survived go back to the worker, once. Its first work stands unless the second is admitted and better.

import { MESSAGE_FILE, QUESTION_FILE } from '../../agents/assignment.ts';
import type { LaneTree } from '../../agents/lane/stage.ts';
import { isObstacle } from '../../agents/oversight/oversee.ts';
import type { Verdict } from '../../judge/verdict.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { withShownTests } from '../../tasks/contract.ts';
import { type LaneResult, overBudget, reachedItsEnd, type Snapshot } from '../../tasks/task.ts';
import { briefFor, section } from './brief.ts';
import { ownWork, recordLane } from './keep.ts';
import { assign, type Job } from './lane.ts';

const INTRO = `Your work is in the current folder, and it passed. Each line below was then changed a little, and all tests still passed.
Add a test for each change that is a fault, and leave those that make no difference. Take out code that nothing needs. Change nothing else.`;

export interface JudgedLane {
  lane: LaneResult & { snapshot: Snapshot };
  verdict: Verdict;
}

export async function strengthen(
  job: Job,
  first: JudgedLane,
  judge: (work: LaneTree) => Promise<Verdict>,
): Promise<JudgedLane> {
  const { project, policy, attempt } = job;
  const backlog = new Backlog(project);
  const task = backlog.get(job.task.id);
  const survivors = first.verdict.evidence.strength?.survivors ?? [];
  const isSound = first.verdict.reasons.every(({ code }) => code === 'weak-tests') && reachedItsEnd(first.lane);
  const isFirst = !task.strengthened || task.sent?.worker;
  const mayAsk = isFirst && !first.lane.dispute && task.options.attempts > 1 && !overBudget(task, policy);
  if (survivors.length === 0 || !isSound || !mayAsk || attempt.byHand) return first;

  backlog.record({ type: 'task.strengthened', task: task.id });
  job.site.onStep?.('survivors');
  const lines = survivors.map(({ file, line, change }) => `- ${file}:${line}: ${change}; no test notices this.`);
  const missed = section('What the tests miss', `${INTRO}\n\n${lines.join('\n')}`);
  const brief = await briefFor(project, policy, task, attempt, [missed]);
  const start = await withShownTests(project, task.exam, first.lane.snapshot.tree);
  const proposal = await assign(job, { agent: attempt.agent, role: 'worker', start: { git: start.tree }, brief }).catch(
    (error) => {
      if (!isObstacle(error) || job.site.signal?.aborted) throw error;
    },
  );
  const work = proposal?.work && reachedItsEnd(proposal) && (await ownWork(project, proposal.work.taken, start.shown));
  if (!proposal || !work || work.tree === first.lane.snapshot.tree) return first;

  const verdict = await judge(work);
  if (verdict.outcome !== 'admitted' || scoreOf(verdict) <= scoreOf(first.verdict)) return first;
  const both = (texts: (Buffer | string | undefined)[], joint: string) => texts.filter(Boolean).join(joint);
  const read = (digest: LaneResult['claim']) => digest && project.store.get(digest);
  const lane = await recordLane(project, task, attempt, {
    ...proposal,
    // The first lane made the change that the message is about. Judged work is past asking.
    outbox: { ...proposal.outbox, [MESSAGE_FILE]: read(first.lane.message)?.toString(), [QUESTION_FILE]: undefined },
    sightings: [...(first.lane.sightings ? project.store.getJson(first.lane.sightings) : []), ...proposal.sightings],
    work: { taken: work, aside: [] },
    claim: both([read(first.lane.claim), proposal.claim], '\n\n'),
    transcript: project.store.put(both([first.lane.transcript, proposal.transcript].map(read), '')),
  });
  return { lane: lane as JudgedLane['lane'], verdict };
}

/** A share, since each verdict tries as many mutants as its time allows. */
function scoreOf({ evidence: { strength } }: Verdict): number {
  return strength ? strength.caught / (strength.caught + strength.survivors.length) : 0;
}
