// The examiner's lane. Its folder is scratch: only tests that the judge has checked outlive it.
import { posix } from 'node:path';
import * as z from 'zod/mini';
import type { AgentEnding } from '../../agents/agent.ts';
import { EXAM_FILE, OUTBOX, type Proposal } from '../../agents/assignment.ts';
import { badExam, type Paper } from '../../judge/exam/paper.ts';
import type { Verdict } from '../../judge/verdict.ts';
import { WORKDIR } from '../../sandbox/grant.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { givenTreeOf, submissionOf } from '../../tasks/contract.ts';
import { examinerOf, wantsExam } from '../../tasks/exam.ts';
import { requireHeldOut } from '../../tasks/heldout.ts';
import { ranToAnEnd } from '../../tasks/task.ts';
import { AssayError } from '../../util/errors.ts';
import { parseJson } from '../../util/json.ts';
import { agentsOf, assign, type Job } from '../lanes/lane.ts';
import { examinerBrief } from './brief.ts';

const paperSchema = z.object({
  hidden: z._default(z.array(z.string()), () => []),
  proof: z._default(z.enum(['red-green', 'unchanged']), 'red-green'),
});

/** Asks until an exam is kept, or two were not. It returns how the lane ended only where that was not its own doing. */
export async function examine(given: Job): Promise<AgentEnding | undefined> {
  const { project, policy, attempt } = given;
  const backlog = new Backlog(project);
  // The worker's lane is the one in view.
  const job = { ...given, site: { ...given.site, onStep: undefined }, onAgentEvent() {} };
  for (let task = job.task; wantsExam(task, policy); ) {
    const agent = examinerOf(task, policy) as string;
    await requireHeldOut(project, policy, attempt.base);
    const start = { git: await givenTreeOf(project, task, attempt.base) };
    const proposal = await assign(job, { agent, role: 'examiner', start, brief: await examinerBrief(job, task) });
    const { ending, model, transcript, claim } = proposal;
    if (!ranToAnEnd(proposal)) return ending;

    const { reasons, examined } = await verdictOn(job, proposal);
    const fault = reasons.find(({ outcome }) => outcome === 'error');
    if (fault) throw new AssayError(fault.code, fault.message, { hint: fault.detail });
    const { store } = project;
    const found = examined ? { exam: store.putJson(examined.exam) } : { reasons: store.putJson(reasons) };
    task = backlog.record({
      type: 'task.examined',
      task: task.id,
      agent,
      model,
      transcript,
      claim: claim ? store.put(claim) : undefined,
      ...found,
    });
  }
  return undefined;
}

async function verdictOn(job: Job, { work, outbox }: Proposal): Promise<Pick<Verdict, 'reasons' | 'examined'>> {
  const paper = paperIn(outbox[EXAM_FILE]);
  if (!paper || !work) {
    const form = '{"hidden": [paths], "proof": "red-green" or "unchanged"}';
    return { reasons: [badExam(`${OUTBOX}/${EXAM_FILE} is missing, or is not ${form}.`)] };
  }
  const submission = await submissionOf(job.project, { ...job.task, spec: undefined }, job.attempt, work.taken);
  const solution = { ...submission, owns: [], mayEdit: [], heldout: {}, exam: undefined };
  return job.site.ask('exam', { ...solution, paper }, agentsOf(job));
}

function paperIn(text = ''): Paper | undefined {
  const { data } = paperSchema.safeParse(parseJson(text.trim()));
  const fromRoot = (path: string) => posix.relative(WORKDIR, posix.resolve(WORKDIR, path));
  return data && { ...data, hidden: data.hidden.map(fromRoot) };
}
