// Pipelines as REST and MCP both offer them: within what the server was started with, whatever a caller asks.

import { realpathSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import * as z from 'zod/mini';
import { moduleOperations, runPipelineIn } from '../compose.ts';
import type { Project } from '../kernel/project.ts';
import { type CheckReport, checkPipeline } from '../pipeline/check.ts';
import { InvalidPipeline } from '../pipeline/fault.ts';
import { findPipelineRun } from '../pipeline/history.ts';
import { DEFAULT_THRESHOLD, LEVELS, type Level, levelOf } from '../pipeline/levels.ts';
import type { PlanOptions } from '../pipeline/plan/plan.ts';
import { variablesIn } from '../pipeline/variables.ts';
import { described } from '../util/arguments.ts';
import { AssayError } from '../util/errors.ts';
import { Slots } from '../util/slots.ts';
import { type ErrorReply, failureOf } from './failure.ts';

const MOST_WAITING = 128;

export interface PipelineSettings {
  safety?: Level;
  verifyEffects?: boolean;
  /** The working folder. Without one, each run gets an empty folder. */
  dir?: string;
  env?: string[];
  allowHost?: string[];
  timeout?: number;
  memory?: number;
  disk?: number;
  maxRuns?: number;
}

const code = described(z.string(), 'The source of a pipeline, in the long (.ae) or the short (.as) form.');

const inputs = z.nullish(
  described(
    z.union([z.record(z.string(), z.unknown()), z.string()]),
    'Values for ::CTX constants, by key or address: an object, or its JSON text, in which any integer is exact.',
  ),
);

export const validateInput = z.strictObject({ code, inputs });
export const executeInput = z.strictObject({
  code,
  inputs,
  safety_level: z.nullish(
    described(z.string(), "l0 to l4, or another name of a level. It can lower the server's threshold, never raise it."),
  ),
  verify_effects: z.nullish(described(z.boolean(), 'Blocks a node whose code needs more than its tag.')),
});
export const inspectInput = z.strictObject({
  execution_id: described(z.string(), 'The sys.execution_id of an earlier run.'),
});

export type Validation = (CheckReport & { valid: true }) | (ErrorReply & { valid: false });

export class Pipelines {
  readonly #project: Project;
  readonly #settings: PipelineSettings;
  readonly #slots: Slots;
  #accepted = 0;

  constructor(project: Project, settings: PipelineSettings) {
    this.#project = project;
    this.#settings = settings;
    this.#slots = new Slots(settings.maxRuns ?? availableParallelism());
  }

  async validate(input: z.output<typeof validateInput>): Promise<Validation> {
    const operationsOf = moduleOperations(this.#settings.dir, this.#project);
    const report = await checkPipeline(input.code, { ...this.#planOptions(input), operationsOf });
    if (report.valid) return { ...report, valid: true };
    return { valid: false, ...failureOf(new InvalidPipeline(report.faults)) };
  }

  /** Gives the run's log as text, in which integers of any size are exact. */
  async execute(input: z.output<typeof executeInput>, signal: AbortSignal): Promise<string> {
    const { dir, allowHost, timeout, memory, disk } = this.#settings;
    const grant = { folder: dir ?? null, allowHosts: allowHost, diskMb: disk };
    const options = { ...this.#planOptions(input), ...grant, timeoutSeconds: timeout, memoryMb: memory, signal };
    if (this.#accepted >= this.#slots.size + MOST_WAITING) {
      throw new AssayError('busy', `${MOST_WAITING} runs are waiting already.`, { hint: 'Try again shortly.' });
    }
    this.#accepted++;
    try {
      return await this.#slots.use(async () => {
        signal.throwIfAborted();
        return (await runPipelineIn(this.#project, input.code, options)).json;
      });
    } finally {
      this.#accepted--;
    }
  }

  inspect({ execution_id }: z.output<typeof inspectInput>): string {
    return storedRun(this.#project, execution_id);
  }

  #planOptions({ safety_level, verify_effects, inputs }: z.output<typeof executeInput>): PlanOptions {
    const { safety = DEFAULT_THRESHOLD, verifyEffects, env } = this.#settings;
    const threshold = Math.min(safety, levelNamed(safety_level ?? 'l4')) as Level;
    return {
      file: 'request',
      threshold,
      verifyEffects: Boolean(verifyEffects || verify_effects),
      env,
      inputs: inputs ?? undefined,
    };
  }
}

export function storedRun(project: Project, id: string): string {
  const run = findPipelineRun(project, id);
  if (!run) throw new AssayError('no-such-run', `This project has no run ${id.slice(0, 80)}.`);
  return run.json;
}

/** By a tag, or by the label that /grammar and a log give it. */
function levelNamed(name: string): Level {
  const level = levelOf(LEVELS.find(({ label }) => label === name)?.tags[0] ?? name);
  if (level === undefined) throw new AssayError('bad-request', 'safety_level must be l0, l1, l2, l3 or l4.');
  return level;
}

/** A mistake in the flags stops the server now, and not each caller later. */
export function checkedSettings<S extends PipelineSettings>(flags: S): S {
  const { dir, env = [] } = flags;
  if (dir !== undefined && !statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new AssayError('no-such-folder', `There is no folder ${dir}.`);
  }
  const unset = variablesIn(env).find(({ name }) => !Object.hasOwn(process.env, name));
  if (unset) throw new AssayError('no-secret', `The variable ${unset.name} is not set.`, { hint: 'Export it first.' });
  return { ...flags, dir: dir && realpathSync(dir) };
}
