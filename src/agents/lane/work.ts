// One lane from end to end, on this machine. It writes to no log: whoever oversees it does.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { withScratch } from '../../kernel/scratch.ts';
import { DEFAULT_LIMITS, type Mount, WORKDIR } from '../../sandbox/grant.ts';
import { readLeft } from '../../sandbox/left.ts';
import { messageOf } from '../../util/errors.ts';
import { Redactor } from '../../util/redact.ts';
import type { AgentEvent, AgentRun } from '../agent.ts';
import {
  type Assignment,
  type LaneContext,
  type LaneHooks,
  OUTBOX,
  OUTBOX_FILES,
  type Proposal,
} from '../assignment.ts';
import { type Agent, openAgent } from '../open.ts';
import { runAgent } from '../run.ts';
import { followLane, LOOPED } from '../trajectory/trajectory.ts';
import { NO_USAGE, unpricedIn } from '../usage.ts';
import { fillLane, keepFiles, readWork } from './files.ts';
import { type LaneFolder, laneAt, laneFolder } from './folder.ts';
import { mountSettings } from './settings.ts';
import { startTranscript, storeTranscript } from './transcript.ts';

const MAX_OUTBOX_FILE_BYTES = 64 * 1024;

/** The signal ends the agent, and what it had done by then is returned. */
export function workInLane(assignment: Assignment, context: LaneContext & LaneHooks): Promise<Proposal> {
  const { role, start, keep, lane } = assignment;
  const { project, store } = context;
  const opened = openAgent(context.policy, assignment.agent);
  const agent = { ...opened, credentials: () => [...opened.credentials(), ...(context.secrets ?? [])] };
  const workIn = async (folder: LaneFolder): Promise<Proposal> => {
    await fillLane(context, folder, assignment, store);
    const { loopsAfter, close, sightings } = await followLane(assignment, folder, context);
    const run = await runWithinLimits(agent, assignment, folder, { ...context, loopsAfter }).finally(close);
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
}

async function runWithinLimits(
  agent: Agent,
  { role, start, parent, brief, env, programs, network, limits, spent = NO_USAGE }: Assignment,
  folder: LaneFolder,
  context: LaneContext & LaneHooks & { loopsAfter(event: AgentEvent): boolean },
): Promise<AgentRun> {
  const stop = new AbortController();
  const transcribe = startTranscript(folder.transcript);
  const onEvent = (event: AgentEvent) => {
    try {
      context.onEvent(event);
      transcribe(event);
      if (context.loopsAfter(event)) stop.abort(LOOPED);
    } catch (error) {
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
  // Told now, since reading the lane may yet fail.
  if (run.usage.usd || run.usage.inputTokens) context.onEvent({ kind: 'usage', usage: run.usage });
  const fault = stop.signal.reason;
  if (run.ending.kind !== 'interrupted' || !fault) return run;
  if (fault === LOOPED) return { ...run, ending: { kind: 'finished', note: LOOPED, unfinished: true } };
  return { ...run, ending: { kind: 'error', message: messageOf(fault) } };
}

function onlyReads(role: Assignment['role']): boolean {
  return role === 'reviewer' || role === 'planner';
}

function mountsOf(role: Assignment['role'], folder: LaneFolder, { policy, dependencies }: LaneContext): Mount[] {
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
