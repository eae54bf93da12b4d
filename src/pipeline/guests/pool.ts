import { DEFAULT_LIMITS, type Grant, WORKDIR } from '../../sandbox/grant.ts';
import type { Running, Sandbox } from '../../sandbox/sandbox.ts';
import { stampOf } from '../../sandbox/tools.ts';
import { programsIn } from '../../util/shell.ts';
import { isCommonTool } from '../effects/shell.ts';
import { LIMITS } from '../limits.ts';
import type { GuestLanguage } from '../syntax/ast.ts';
import { BIG_INTEGER_TAG, listOf, tagBigIntegers } from '../value.ts';
import type { CallLimits, GuestCall, GuestOutcome } from './guest.ts';
import { guestCommand, guestMounts, interpreterFor, type Placement, startOnHost } from './interpreters.ts';
import { runShell, SHELL_COMMAND } from './shell.ts';
import { Worker } from './worker.ts';

/** Where a node's calls run. Nodes with equal ones share warm interpreters. */
export interface GuestSpec {
  language: GuestLanguage;
  placement: Placement;
  grant: Omit<Grant, 'limits'>;
  /** In place of the interpreter on PATH. */
  program?: string;
  /** Set where the interpreter may serve this node alone. */
  owner?: string;
}

/** Runs calls in sandboxes, and keeps interpreters warm between them. */
export class GuestPool {
  /** Longest idle first. */
  #idle: { key: string; owner?: string; worker: Worker }[] = [];
  readonly #stopping = new Set<Promise<void>>();

  constructor(
    private readonly openSandbox: () => Promise<Sandbox>,
    private readonly limits: CallLimits,
    private readonly mostIdle: number,
    private readonly signal: AbortSignal,
  ) {}

  async run(spec: GuestSpec, call: GuestCall): Promise<GuestOutcome> {
    this.signal.throwIfAborted();
    const outcome = spec.language === 'SHELL' ? await this.#inShell(spec, call) : await this.#inWorker(spec, call);
    this.signal.throwIfAborted();
    return outcome;
  }

  /** Names the interpreter, for a cache key. */
  async identity(language: GuestLanguage, preferred?: string): Promise<{ program: string; stamp?: string }> {
    const sandbox = await this.openSandbox();
    const program = await interpreterFor(language, sandbox, preferred);
    return { program, stamp: sandbox.identity.image ?? stampOf(program) };
  }

  /** Ends the interpreters of one node, or all of them. */
  async release(owner?: string): Promise<void> {
    const ending = this.#idle.filter((entry) => owner === undefined || entry.owner === owner);
    this.#idle = this.#idle.filter((entry) => !ending.includes(entry));
    await Promise.all([...ending.map(({ worker }) => worker.stop()), ...(owner === undefined ? this.#stopping : [])]);
  }

  async #inShell(spec: GuestSpec, call: GuestCall): Promise<GuestOutcome> {
    const limits = { seconds: this.limits.seconds, outputBytes: LIMITS.printedBytes };
    // A program that is brought in can be read, so a node may not ask for any script of the user's by naming it.
    const tools = programsIn(call.code).filter(isCommonTool);
    return runShell(await this.#start(spec, SHELL_COMMAND, tools, limits), call, this.limits);
  }

  async #inWorker(spec: GuestSpec, { inputs, ...call }: GuestCall): Promise<GuestOutcome> {
    const key = JSON.stringify(spec);
    const worker = this.#takeIdle(key) ?? (await this.#startWorker(spec));
    const importsFromFolder = spec.placement === 'host' || spec.grant.cwd === WORKDIR;
    const request = { ...call, names: inputs.map(([name]) => name), importsFromFolder, tag: BIG_INTEGER_TAG };
    const values = listOf(inputs.map(([, json]) => json));
    const outcome = await worker.call(request, spec.language === 'JS' ? tagBigIntegers(values) : values);
    // What a node left running must be dead before its readers start.
    if (!worker.reusable) await worker.stop();
    else this.#keep({ key, owner: spec.owner, worker });
    return outcome;
  }

  #takeIdle(key: string): Worker | undefined {
    const index = this.#idle.findLastIndex((entry) => entry.key === key && entry.worker.reusable);
    return index < 0 ? undefined : this.#idle.splice(index, 1)[0]?.worker;
  }

  #keep(entry: { key: string; owner?: string; worker: Worker }): void {
    if (this.#idle.push(entry) <= this.mostIdle) return;
    const stopped = this.#idle.shift()?.worker.stop();
    if (stopped) this.#stopping.add(stopped);
  }

  async #startWorker(spec: GuestSpec): Promise<Worker> {
    const language = spec.language === 'JS' ? 'JS' : 'PYTHON';
    const program = await interpreterFor(
      language,
      spec.placement === 'host' ? undefined : await this.openSandbox(),
      spec.program,
    );
    const command = guestCommand(language, program, spec.placement, this.limits.memoryMb);
    const asInit = language === 'PYTHON' || spec.placement === 'shared';
    const grant = { ...spec.grant, mounts: [...spec.grant.mounts, ...guestMounts()], asInit };
    // A worker keeps the time and counts the output of each call itself.
    const running = await this.#start({ ...spec, grant }, command, [program], { outputBytes: Infinity });
    return new Worker(running, this.limits);
  }

  async #start(
    { placement, grant }: GuestSpec,
    command: string[],
    programs: string[],
    own: { seconds?: number; outputBytes: number },
  ): Promise<Running> {
    const { memoryMb, diskMb } = this.limits;
    const limits = { processes: DEFAULT_LIMITS.processes, memoryMb, diskMb, ...own };
    if (placement === 'host') return startOnHost(command, { ...grant, limits }, this.signal);
    return (await this.openSandbox()).start(command, { ...grant, programs, limits }, { signal: this.signal });
  }
}
