import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { withScratch } from '../kernel/scratch.ts';
import { DEFAULT_LIMITS, type Mount, WORKDIR } from '../sandbox/grant.ts';
import { readLeft } from '../sandbox/left.ts';
import { Redactor } from '../util/redact.ts';
import type { AgentEvent, AgentRun, Usage } from './agent.ts';
import { type Assignment, OUTBOX, OUTBOX_FILES, type Proposal, type ProposeContext } from './assignment.ts';
import { fillLane, keepFiles, readWork } from './lane/files.ts';
import { type LaneFolder, laneAt, laneFolder } from './lane/folder.ts';
import { mountSettings } from './lane/settings.ts';
import { startTranscript, storeTranscript } from './lane/transcript.ts';
import { type Agent, openAgent } from './open.ts';
import { oversee } from './oversight/oversee.ts';
import { pauseAgent } from './oversight/pauses.ts';
import { logSpend, spentDayBudget } from './oversight/spend.ts';
import { runAgent } from './run.ts';
import { followLane, LOOPED } from './trajectory/trajectory.ts';
import { NO_USAGE, unpricedIn, usageSince } from './usage.ts';

const MAX_OUTBOX_FILE_BYTES = 64 * 1024;
const DAY_IS_SPENT = Symbol('the day budget is spent');
const TASK_IS_SPENT = Symbol("the task's budget is spent");

/**
 * The only way to run an agent. It rejects during a halt or the agent's pause, and once the day's budget is spent.
 * A later halt, or the signal, makes it reject too, unless the lane has a name: that one's work is returned.
 */
export function propose(assignment: Assignment, context: ProposeContext): Promise<Proposal> {
  const { role, start, keep, lane, limits } = assignment;
  const { project, store } = context;
  return oversee({ project, limits, agent: assignment.agent, signal: context.signal }, (signal) => {
    const opened = openAgent(context.policy, assignment.agent);
    const agent = { ...opened, credentials: () => [...opened.credentials(), ...(context.secrets ?? [])] };
    const workIn = async (folder: LaneFolder): Promise<Proposal> => {
      await fillLane(context, folder, assignment, store);
      const { loopsAfter, close, sightings } = await followLane(assignment, folder, context);
      const run = await runWithinLimits(agent, assignment, folder, { ...context, signal, loopsAfter }).finally(close);
      if (!lane) signal.throwIfAborted();
      const secrets = new Redactor(agent.credentials());
      const snapshotOf = onlyReads(role) ? undefined : start.git;
      const work = snapshotOf && (await readWork(context, folder, snapshotOf, { isDead: true }));
      return {
        ...run,
        work,
        sightings: await sightings(work?.taken.tree, agent.credentials()),
        kept: keep && keepFiles(store, folder.work, keep.globs, keep.maxBytes, secrets),
        outbox: readOutbox(folder, secrets),
        transcript: storeTranscript(store, folder.transcript),
      };
    };
    return lane ? workIn(laneFolder(project, lane)) : withScratch(role, (root) => workIn(laneAt(root)));
  });
}

/** What the agent spends is logged as it goes, so that neither a crash nor a halt hides a cost. */
async function runWithinLimits(
  agent: Agent,
  { role, start, parent, brief, env, programs, network, limits, spent = NO_USAGE, charge }: Assignment,
  folder: LaneFolder,
  context: ProposeContext & { signal: AbortSignal; loopsAfter(event: AgentEvent): boolean },
): Promise<AgentRun> {
  const { project } = context;
  const stop = new AbortController();
  const transcribe = startTranscript(folder.transcript);
  let logged = NO_USAGE;
  const logUsage = (total: Usage) => {
    logSpend(project, charge, usageSince(total, logged));
    logged = total;
  };
  const onEvent = (event: AgentEvent) => {
    try {
      if (event.kind === 'usage') logUsage(event.usage);
      if (event.kind === 'usage' && spentDayBudget(project, limits)) stop.abort(DAY_IS_SPENT);
      else if (event.kind === 'usage' && context.isBudgetSpent?.()) stop.abort(TASK_IS_SPENT);
      transcribe(event);
      if (context.loopsAfter(event)) stop.abort(LOOPED);
      context.onEvent?.(event);
    } catch (error) {
      // An agent whose spending cannot be recorded must not go on.
      stop.abort(error);
    }
  };

  const [base, { settings }] = [start.git && (start.base ?? parent ?? start.git), agent.adapter];
  const home = base && settings ? await mountSettings(context, folder, base, settings) : [];
  const { minutes, idle_minutes, memory_mb: memoryMb, disk_mb: diskMb } = limits;
  const run = await runAgent(agent, context.sandbox, {
    brief,
    env: { ...env, ASSAY_ROLE: role },
    programs,
    network,
    mounts: [...mountsOf(role, folder, context), ...home],
    limits: { ...DEFAULT_LIMITS, seconds: minutes * 60, idleSeconds: idle_minutes * 60, memoryMb, diskMb },
    budget: { usd: limits.task_usd - (spent.usd ?? 0), tokens: limits.task_tokens - unpricedIn(spent) },
    signal: AbortSignal.any([stop.signal, context.signal]),
    onEvent,
  });
  logUsage(run.usage);
  const { ending } = run;
  // Only a wave would go on trying a login that was rejected.
  if (ending.kind === 'unavailable' && (ending.cause !== 'login' || 'task' in charge))
    pauseAgent(project, agent.name, ending);
  const fault = stop.signal.reason;
  if (ending.kind !== 'interrupted' || !fault || fault === DAY_IS_SPENT) return run;
  if (fault === LOOPED) return { ...run, ending: { kind: 'finished', note: LOOPED, unfinished: true } };
  return {
    ...run,
    ending: fault === TASK_IS_SPENT ? { kind: 'over-budget' } : { kind: 'error', message: fault.message },
  };
}

function onlyReads(role: Assignment['role']): boolean {
  return role === 'reviewer' || role === 'planner';
}

function mountsOf(role: Assignment['role'], folder: LaneFolder, { policy, dependencies }: ProposeContext): Mount[] {
  // A read-only mount has no room for the dependency folders' mount points, so writes go to a layer that is thrown away.
  const layered = { access: 'copy-on-write', layer: join(folder.root, 'layer') } as const;
  const readOnly = policy.setup.outputs.length + policy.setup.copy.length > 0 ? layered : ({ access: 'read' } as const);
  return [
    { ...(onlyReads(role) ? readOnly : { access: 'write' }), source: folder.work, target: WORKDIR },
    { access: 'write', source: folder.outbox, target: OUTBOX },
    ...(dependencies?.(folder.layers) ?? []),
  ];
}

function readOutbox({ outbox }: LaneFolder, secrets: Redactor): Proposal['outbox'] {
  const notes: Proposal['outbox'] = {};
  for (const name of existsSync(outbox) ? OUTBOX_FILES : []) {
    const { content } = readLeft(realpathSync(outbox), name, MAX_OUTBOX_FILE_BYTES);
    if (content) notes[name] = secrets.redact(String(content));
  }
  return notes;
}
