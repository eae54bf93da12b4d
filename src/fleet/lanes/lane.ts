import type { AgentEvent } from '../../agents/agent.ts';
import type { Assignment, Proposal } from '../../agents/assignment.ts';
import { laneName } from '../../agents/lane/folder.ts';
import { overseeLane } from '../../agents/propose.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import type { TrustedPolicy } from '../../kernel/trust/trusted.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { startOf } from '../../tasks/contract.ts';
import { examinerOf } from '../../tasks/exam.ts';
import { requireHeldOut } from '../../tasks/heldout.ts';
import { recordIncident } from '../../tasks/incidents/record.ts';
import type { Site } from '../../tasks/site.ts';
import {
  type Attempt,
  currentRound,
  type LaneResult,
  overBudget,
  ownRole,
  type Task,
  usageOf,
} from '../../tasks/task.ts';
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
  site: Site;
  onAgentEvent(event: AgentEvent): void;
}

/** Has the task's agent work on a private copy of the base, or of its earlier work, and records what it left. */
export async function runLane(job: Job): Promise<LaneResult> {
  const { project, task, policy } = job;
  await requireHeldOut(project, policy, job.attempt.base);
  // A lane that is taken up from a cluster has recorded its start once already.
  const fresh = { ...job.attempt, from: undefined };
  const carried = await carriedTo(project, task, fresh);
  const attempt = await begin(job, carried);
  const proposal = await assign(job, {
    agent: attempt.agent,
    role: ownRole(attempt),
    lane: laneName(task.id, attempt.number),
    start: { git: (await startOf(project, task, attempt)).tree },
    parent: attempt.from && (await startOf(project, task, fresh)).tree,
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
  const { project, task, policy, site, onAgentEvent: onEvent } = job;
  const now = () => new Backlog(project).get(task.id);
  const role = part.role === 'examiner' || part.role === 'reviewer' ? part.role : undefined;
  const charge = { type: 'task.spent', task: task.id, role } as const;
  const isBudgetSpent = () => overBudget(now(), policy) !== undefined;
  const spent = usageOf(currentRound(now()));
  const assignment = { ...part, prompt: task.prompt, limits: policy.limits, spent, charge };
  const proposal = await overseeLane(assignment, { project, signal: site.signal, onEvent, isBudgetSpent }, (hooks) =>
    site.work(job.attempt.base, assignment, hooks),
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

/** Those whose credentials could have got into its work. */
export function agentsOf({ task, policy }: Job): string[] {
  return [...new Set([...task.attempts.map(({ agent }) => agent), examinerOf(task, policy) ?? []].flat())];
}
