import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { realpathSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { heldoutPaths } from '../../kernel/policy/policy.ts';
import type { SandboxIdentity } from '../../kernel/receipts/evidence.ts';
import { makeScratch } from '../../kernel/scratch.ts';
import { DEFAULT_LIMITS } from '../../sandbox/grant.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { removeFolder } from '../../util/files.ts';
import { type Graph, ReadySet } from '../../util/graph.ts';
import { Slots } from '../../util/slots.ts';
import { GuestPool } from '../guests/pool.ts';
import { DEFAULT_MEMORY_MB, DEFAULT_TIMEOUT_SECONDS } from '../limits.ts';
import { graphOf, inRunningOrder } from '../plan/graph.ts';
import type { Plan, Stage, Step } from '../plan/plan.ts';
import type { Checkpoints } from './checkpoints.ts';
import { WorkingFolder } from './folder.ts';
import { failuresFor } from './inputs.ts';
import { runNode } from './node.ts';
import { pinWrites } from './pins.ts';
import { SecretFiles } from './secret-files.ts';
import type { WriteJournal } from './secret-writes.ts';
import { Secrets } from './secrets.ts';
import type { Packages, RunOptions, RunState } from './state.ts';
import { type Transcript, transcribe } from './trace.ts';

/** Nodes often wait on the network, so even a small machine runs a few at once. */
const LEAST_PARALLEL = 4;

export interface RunSetup extends Pick<RunState, 'policy' | 'memo' | 'repair' | 'askModel'> {
  journal: WriteJournal;
  stateDir?: string;
  findPackages?(folder: string, root: string): Packages;
  /** Called only once the run can start, since it ends the last run's. */
  openCheckpoints?(): Checkpoints;
  /** What the policy's held-out patterns start from. */
  root: string;
  /** Called once, and only if a node needs one. */
  openSandbox(): Promise<Sandbox>;
}

export interface RunResult extends Transcript {
  /** With any secret that was written into it redacted. */
  source: string;
  sandbox?: SandboxIdentity;
}

/** Runs a plan. Nothing of it outlives this call, and it records nothing. */
export async function perform(plan: Plan, setup: RunSetup, options: RunOptions): Promise<RunResult> {
  const started = new Date();
  const secrets = new Secrets(plan, options.env, options.environment);
  for (const fault of plan.faults) {
    // The trace tells of the nodes that were blocked.
    if (fault.severity === 'warning' && fault.code !== 'above-threshold') options.onWarning?.(fault);
  }
  const scratch = options.folder === null ? makeScratch('pipeline') : undefined;
  let sandbox: Promise<Sandbox> | undefined;
  const openOnce = () => {
    sandbox ??= setup.openSandbox();
    return sandbox;
  };
  const folder = scratch ?? options.folder;
  const forTrust = secrets.swapped.length > 0 ? makeScratch('trust') : undefined;
  const run = prepare(plan, { ...setup, openSandbox: openOnce }, { ...options, folder }, secrets);
  try {
    if (forTrust) run.trust = (await import('../../sandbox/egress/trust.ts')).trustProxy(forTrust);
    run.checkpoints = setup.openCheckpoints?.();
    for (const stage of plan.stages) await runStage(run, stage);
    const stopped = run.guests.release();
    const transcript = transcribe(run, started);
    await stopped;
    return { ...transcript, source: secrets.redact(plan.source.text), sandbox: (await sandbox)?.identity };
  } finally {
    run.checkpoints?.close();
    await run.guests.release();
    for (const made of [scratch, forTrust]) if (made) await removeFolder(made);
  }
}

function prepare(plan: Plan, setup: RunSetup, options: RunOptions, secrets: Secrets): RunState {
  const { policy, memo, repair, askModel, journal, stateDir, root, openSandbox } = setup;
  const id = `exe_${randomUUID()}`;
  const controller = new AbortController();
  const signal = options.signal ? AbortSignal.any([controller.signal, options.signal]) : controller.signal;
  setMaxListeners(0, signal);
  const slots = new Slots(Math.max(1, options.maxParallel ?? Math.max(LEAST_PARALLEL, availableParallelism())));
  const limits = {
    seconds: options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    memoryMb: options.memoryMb ?? DEFAULT_MEMORY_MB,
    diskMb: options.diskMb ?? DEFAULT_LIMITS.diskMb,
  };
  const path = realpathSync(options.folder ?? root);
  const packages = setup.findPackages?.(path, root);
  const rules = { root, isHeldOut: heldoutPaths(policy), stateDir, installed: packages?.paths };
  const folder = new WorkingFolder(path, rules);
  return {
    id,
    plan,
    options,
    memo,
    repair,
    askModel,
    policy,
    sandbox: openSandbox,
    guests: new GuestPool(openSandbox, limits, slots.size + 2, signal),
    folder,
    packages,
    secrets,
    secretFiles: new SecretFiles(journal, folder, id),
    slots,
    signal,
    abort: (reason) => controller.abort(reason),
    results: new Map(),
    constants: new Map(),
    bytes: 0,
  };
}

/** Runs one root: its graph, and then the handlers that its failures trigger. */
async function runStage(run: RunState, stage: Stage): Promise<void> {
  const ordered = inRunningOrder(stage.steps);
  const actions = ordered.filter(({ handler }) => !handler);
  await runGraph(run, stage, actions);
  const triggered = ordered.filter((step) => step.handler && failuresFor(run, stage, step).length > 0);
  await runGraph(run, stage, triggered);
  run.earlierWrites = pinWrites(run, stage);
}

/** Each node starts as soon as its inputs exist and there is room. After a fault of Assay's own, none does. */
function runGraph(run: RunState, stage: Stage, steps: Step[]): Promise<void> {
  const byId = new Map(steps.map((step) => [step.id.name, step]));
  const ready = new ReadySet(graphFor(run, steps));
  const queue = [...ready.initial];
  const faults: unknown[] = [];
  let [next, running] = [0, 0];
  return new Promise((resolve, reject) => {
    const advance = () => {
      while (running < run.slots.size && next < queue.length && faults.length === 0 && !run.signal.aborted) {
        const step = byId.get(queue[next++] ?? '');
        if (step) void start(step);
      }
      if (running > 0) return;
      if (faults.length > 0 || run.signal.aborted) reject(faults[0] ?? run.signal.reason);
      else resolve();
    };
    const start = async (step: Step) => {
      running++;
      await runNode(run, stage, step).catch((error) => {
        faults.push(error);
        run.abort(error);
      });
      for (const freed of ready.finish(step.id.name)) queue.push(freed);
      running--;
      advance();
    };
    advance();
  });
}

/**
 * Where a secret could be written to a file, the nodes that see files take turns, so that what taints whom does not
 * depend on timing. Neighbours that hold a secret in any case may still run side by side.
 */
function graphFor(run: RunState, steps: Step[]): Graph<string> {
  const graph = new Map(graphOf(steps));
  const writes = steps.some(({ access }) => access.files === 'write');
  if (!writes || (run.secrets.held.length === 0 && (run.folder.refusal || !run.secretFiles.exist))) return graph;
  let before: string[] = [];
  let turn: Step[] = [];
  for (const step of steps.filter(({ access }) => access.files !== 'none')) {
    if (!(step.holdsSecret && turn[0]?.holdsSecret)) [before, turn] = [turn.map(({ id }) => id.name), []];
    turn.push(step);
    graph.set(step.id.name, [...step.needs, ...before]);
  }
  return graph;
}
