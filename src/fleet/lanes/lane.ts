import type { AgentEvent } from '../../agents/agent.ts';
import type { Assignment, Proposal } from '../../agents/assignment.ts';
import { laneName } from '../../agents/lane/folder.ts';
import { openAgent } from '../../agents/open.ts';
import { propose } from '../../agents/propose.ts';
import { laneSetupFor } from '../../judge/lane-setup.ts';
import type { JudgeContext } from '../../judge/verdict.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import type { TrustedPolicy } from '../../kernel/trust/trusted.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { startOf } from '../../tasks/contract.ts';
import { examinerOf } from '../../tasks/exam.ts';
import { requireHeldOut } from '../../tasks/heldout.ts';
import { recordIncident } from '../../tasks/incidents/record.ts';
import { type Attempt, currentRound, type LaneResult, overBudget, type Task, usageOf } from '../../tasks/task.ts';
import { orElse } from '../../util/errors.ts';
import { matchGlobs } from '../../util/globs.ts';
import { briefFor, describeStart } from './brief.ts';
import { type Carried, carriedTo } from './carry.ts';
import { closeLane, snapshotRefs } from './keep.ts';

/** One attempt at one task, with all that is needed to run and judge it. */
export interface Job {
  project: Project;
  task: Task;
  attempt: Attempt;
  policy: TrustedPolicy;
  context: JudgeContext;
  onAgentEvent(event: AgentEvent): void;
}

/** Has the task's agent work on a private copy of the base, or of its earlier work, and records what it left. */
export async function runLane(job: Job): Promise<LaneResult> {
  const { project, task, policy } = job;
  await requireHeldOut(project, policy, job.attempt.base);
  const carried = await carriedTo(project, task, job.attempt);
  const attempt = await begin(job, carried);
  const proposal = await assign(job, {
    agent: attempt.agent,
    role: attempt.stage === 'spec' ? 'examiner' : 'worker',
    lane: laneName(task.id, attempt.number),
    start: { git: (await startOf(project, task, attempt)).tree },
    parent: attempt.from && (await startOf(project, task, job.attempt)).tree,
    brief: await briefFor(project, policy, task, attempt, await describeStart(project, policy, task, carried)),
  });
  const lane = await closeLane(project, task, attempt, proposal);
  if (lane.ending.kind === 'stalled') {
    const summary = `The agent printed nothing for ${policy.limits.idle_minutes} minutes, and was ended.`;
    const about = { task: task.id, attempt: attempt.number, evidence: lane.transcript };
    recordIncident(project, { class: 'stall', ...about, summary });
  }
  return lane;
}

/** Records what the lane begins with, since recovery must read it against the same tree. */
async function begin({ project, task, attempt }: Job, carried: Carried | undefined): Promise<Attempt> {
  const repository = requireRepository(project);
  const from = carried?.tree && { attempt: carried.earlier.number, tree: carried.tree };
  const start = from ? await repository.commitTree(from.tree, [attempt.base], 'Earlier work\n') : attempt.base;
  // Until the snapshot takes this ref, it keeps the start from git's own garbage collection, should the user rewrite history.
  await repository.setRef(`${snapshotRefs(task.id)}${attempt.number}`, start);
  if (from) new Backlog(project).record({ type: 'task.carried', task: task.id, ...from });
  return { ...attempt, from };
}

/** Gives an agent a part in the task: at the task's cost, and with all that it takes to run the checks. */
export async function assign(job: Job, part: Omit<Assignment, 'limits' | 'charge'>): Promise<Proposal> {
  const { project, task, policy, context, onAgentEvent: onEvent } = job;
  const mayInstall = part.role !== 'reviewer';
  const {
    mounts: dependencies,
    withServices,
    secrets,
    ...tools
  } = await laneSetupFor(job.attempt.base, context, { mayInstall });
  const now = () => new Backlog(project).get(task.id);
  const role = part.role === 'examiner' || part.role === 'reviewer' ? part.role : undefined;
  const charge = { type: 'task.spent', task: task.id, role } as const;
  const { signal } = context;
  const isBudgetSpent = () => overBudget(now(), policy) !== undefined;
  const proposal = await withServices((sandbox) =>
    propose(
      { ...part, ...tools, prompt: task.prompt, limits: policy.limits, spent: usageOf(currentRound(now())), charge },
      { project, policy, store: project.store, sandbox, signal, dependencies, secrets, onEvent, isBudgetSpent },
    ),
  );
  const mayEdit = matchGlobs(task.options.mayEdit);
  const sightings = proposal.sightings.filter(({ file }) => !file || !mayEdit(file));
  for (const sighting of sightings) {
    const summary = sighting.summary.replace(/^The agent/, part.role === 'worker' ? '$&' : `The ${part.role}`);
    const about = { task: task.id, attempt: job.attempt.number, evidence: project.store.putJson(sighting) };
    recordIncident(project, { class: 'trajectory', ...about, summary });
  }
  return { ...proposal, sightings };
}

/** Work that is taken up again may come from no agent, or from one whose key this process was not given. */
export function credentialsOf({ task, policy }: Job): string[] {
  const agents = new Set([...task.attempts.map(({ agent }) => agent), examinerOf(task, policy) ?? []].flat());
  return [...agents].flatMap((name) => orElse(() => openAgent(policy, name).credentials(), []));
}
