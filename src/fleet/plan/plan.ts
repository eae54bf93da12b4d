// A planner only proposes. Its plan is a backlog file, and nothing is added until a person imports that.

import { randomBytes } from 'node:crypto';
import type { AgentEnding, Launch, Usage } from '../../agents/agent.ts';
import { OUTBOX, PLAN_FILE, type Proposal } from '../../agents/assignment.ts';
import { propose } from '../../agents/propose.ts';
import { addUsage, NO_USAGE } from '../../agents/usage.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { type NewTask, requireAddable, requireText } from '../../tasks/add.ts';
import { requireBranch } from '../../tasks/destination.ts';
import { requireHeldOut } from '../../tasks/heldout.ts';
import { readAgentsBacklog, readBacklogFile } from '../../tasks/import.ts';
import { type PlanEvent, planFile } from '../../tasks/plans.ts';
import { reachedItsEnd } from '../../tasks/task.ts';
import { AssayError } from '../../util/errors.ts';
import { writeAtomically } from '../../util/files.ts';
import { clipped, section } from '../lanes/brief.ts';
import { questionIn } from '../lanes/keep.ts';
import { locatePolicy } from '../wave/adopt.ts';
import { plannerBrief } from './brief.ts';

const TRIES = 2;

export interface PlanOptions extends Pick<Launch, 'signal' | 'onEvent'> {
  /** The default is the policy's. */
  agent?: string;
  /** The branch to read, in place of the target. */
  onto?: string;
}

export interface Plan {
  id: string;
  /** A backlog file, to edit and to import. */
  file: string;
  planned: NewTask[];
  usage: Usage;
}

export async function makePlan(project: Project, goal: string, options: PlanOptions = {}): Promise<Plan> {
  requireText(goal, 'goal');
  const ask = await openPlanner(project, goal, options);
  for (let tries = 1, usage = NO_USAGE, more = ''; ; tries++) {
    const proposal = await ask(more, usage);
    usage = addUsage(usage, proposal.usage);
    const text = await planIn(proposal);
    const planned = readPlan(project, text);
    if (Array.isArray(planned)) {
      const id = randomBytes(4).toString('hex');
      writeAtomically(planFile(project, id), text);
      const made = { id, goal, onto: options.onto, plan: project.store.put(text), transcript: proposal.transcript };
      project.log.append<PlanEvent>({ type: 'plan.made', ...made });
      return { id, file: planFile(project, id), planned, usage };
    }
    const { message, hint, at } = planned;
    if (tries === TRIES) throw noPlan(`The planner's plan is not valid, so nothing was added. ${message}`, { at });
    const fault = [message, at?.line && `It is at line ${at.line}.`, hint].filter(Boolean).join(' ');
    more = section('Your first plan was not valid', `${fault} Write all of it again, mended:\n\n${clipped(text)}`);
  }
}

/** What a plan that a person has edited would add. */
export function rereadPlan(project: Project, file: string): NewTask[] {
  return requireAddable(project, readBacklogFile(file));
}

async function openPlanner(project: Project, goal: string, { agent: named, onto, signal, onEvent }: PlanOptions) {
  const { target, policy } = await locatePolicy(project);
  const repository = requireRepository(project);
  const base = onto === undefined || onto === target.branch ? target.tip : await requireBranch(repository, onto);
  await requireHeldOut(project, policy, base);
  const agent = named ?? policy.agent;
  const context = {
    project,
    policy,
    store: project.store,
    sandbox: await openSandbox(project, policy),
    signal,
    onEvent,
  };
  const start = { git: await repository.treeOf(base) };
  const brief = await plannerBrief(project, policy, base, goal);
  const part = { agent, role: 'planner', prompt: goal, start, limits: policy.limits } as const;
  return (more: string, spent: Usage) =>
    propose({ ...part, brief: `${brief}\n${more}`, spent, charge: { type: 'plan.spent', by: agent } }, context);
}

/** Half of a plan can be valid, so only a planner that got to its end is heard. */
async function planIn(proposal: Proposal): Promise<string> {
  const { ending, outbox } = proposal;
  if (!reachedItsEnd(proposal)) throw noPlan(`The planner did not finish. ${describeStop(ending)}`, { exitCode: 2 });
  const question = await questionIn(outbox);
  if (question) throw noPlan(`The planner asks: ${question}`, { hint: 'Plan again, with the answer in the goal.' });
  return outbox[PLAN_FILE] ?? '';
}

function readPlan(project: Project, text: string): NewTask[] | AssayError {
  if (text.trim() === '') return noPlan(`${OUTBOX}/${PLAN_FILE} is missing, empty or over 64 KB.`);
  try {
    return requireAddable(project, readAgentsBacklog(text, PLAN_FILE));
  } catch (error) {
    if (error instanceof AssayError) return error;
    throw error;
  }
}

function describeStop(ending: AgentEnding): string {
  if ('message' in ending) return ending.message;
  if (ending.kind === 'finished') return ending.note ?? '';
  return ending.kind === 'stalled' ? 'It was idle for too long.' : 'Its budget is spent.';
}

function noPlan(message: string, details?: ConstructorParameters<typeof AssayError>[2]): AssayError {
  return new AssayError('no-plan', message, { exitCode: 1, ...details });
}
