import { chmodSync } from 'node:fs';
import { join, posix } from 'node:path';
import { createInterface } from 'node:readline';
import { makeScratch } from '../../kernel/scratch.ts';
import { writeFiles } from '../../kernel/tree.ts';
import { DEFAULT_LIMITS, type Grant, WORKDIR } from '../../sandbox/grant.ts';
import { describeEnding, type Ending, type Running } from '../../sandbox/sandbox.ts';
import { orElse } from '../../util/errors.ts';
import { removeFolder } from '../../util/files.ts';
import { parseJson } from '../../util/json.ts';
import { roundedInteger } from '../../util/json-text.ts';
import { runningMs, Timer } from '../../util/timers.ts';
import { INTERPRETERS } from '../names.ts';
import { type Module, runnableFiles } from '../read/module.ts';
import { isRecord, own, show, WOULD_ROUND } from '../values.ts';
import { type Callees, equip, tidying } from './equip.ts';
import { GUEST_FOLDER } from './provisions.ts';
import { needsOf, type RunContext } from './runtime.ts';

/** What a module's clock shows, unless it is impure. */
const FIXED_TIME = Date.UTC(2000, 0, 1);
const GUESTS: Record<string, string> = { node: 'module-guest.cjs', python3: 'module-guest.py' };
export const GUEST_ENV = {
  TZ: 'UTC',
  PYTHONHASHSEED: '0',
  PYTHONDONTWRITEBYTECODE: '1',
  PYTHONUNBUFFERED: '1',
  PYTHONUTF8: '1',
};
const KEPT_STDERR = 2000;
const LOOK_AFTER_MS = 5;
const SHALLOW_LENGTH = 1000;

export type Answer = { kind: 'out'; out: unknown } | { kind: 'error'; code: string; message: string } | NoAnswer;

/** No answer came, and none will. `what` completes a sentence that starts with "The module". */
export interface NoAnswer {
  kind: 'silence';
  code: 'EPROTOCOL' | 'over-limit';
  what: string;
  stderr: string;
  /** How its process ended, if it has. */
  ending?: Ending;
}

export function hasEntry({ artifact, toolchain }: Module): boolean {
  return own(artifact.files, toolchain.entry) !== undefined;
}

/** Starts the implementation in a sandbox, which only inputs go into. */
export async function startGuest(module: Module, context: RunContext, openCallees: () => Callees): Promise<Running> {
  const folder = makeScratch('module');
  const start = async () => {
    const environment = await context.environments.for(needsOf(module, { withTests: false }));
    const sandbox = await equip(await environment.sandbox(), module, context, { openCallees });
    writeFiles(context.store, runnableFiles(module), folder);
    chmodSync(join(folder, module.toolchain.entry), 0o755);
    const grant: Grant = {
      mounts: [{ access: 'read', source: folder, target: WORKDIR }],
      cwd: WORKDIR,
      env: GUEST_ENV,
      limits: { ...DEFAULT_LIMITS, ...module.toolchain.limits, ...(context.isWarm && { seconds: undefined }) },
    };
    return sandbox.start(environment.resolve(commandOf(module, context)), grant, { signal: context.signal });
  };
  return tidying(start(), () => removeFolder(folder));
}

function commandOf({ toolchain, interface: face, manifest }: Module, { isFixed }: RunContext): string[] {
  const entry = posix.join(WORKDIR, toolchain.entry);
  const interpreter = own(INTERPRETERS, toolchain.language);
  if (!interpreter) return [entry];
  const [operations, impure] = [Object.keys(face.operations), isFixed ? [] : face.impure];
  const settings = { name: manifest.module.name, entry, operations, impure, now: FIXED_TIME };
  return [interpreter, `${GUEST_FOLDER}/${GUESTS[interpreter]}`, JSON.stringify(settings)];
}

/** One running implementation. It is asked one thing at a time, and whatever it says is only data. */
export class Guest {
  /** The operation that it was last asked for. */
  op = '';
  #asked = 0;
  #stderr = '';
  #waiting: ((answer: Answer) => void) | undefined;
  #silence: NoAnswer | undefined;
  #timeoutMs: number | undefined;
  #deadline: Timer | undefined;
  #deadlineSetAt = 0;
  /** By the present call, before its last pause. */
  #usedMs = 0;
  #pauses = 0;
  #isKeptAlive = true;
  /** Most calls are over in less time than it takes to set a deadline, so that is left until this fires. */
  readonly #look = setTimeout(() => this.#onLook(), LOOK_AFTER_MS).unref();

  constructor(private readonly running: Running) {
    running.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR);
    });
    const lines = createInterface({ input: running.stdout }).on('line', (line) => this.#hear(line));
    const drained = new Promise((resolve) => lines.once('close', resolve));
    // A failure to clean up is reported by `close`.
    Promise.all([running.ended, drained]).then(
      ([ending]) => {
        const code = ending.kind === 'over-limit' ? 'over-limit' : 'EPROTOCOL';
        this.#fallSilent(code, `${describeEnding(ending)} before it answered`, ending);
      },
      () => this.#fallSilent('EPROTOCOL', 'ended before it answered'),
    );
  }

  /** Without `timeoutMs` it has the rest of the sandbox's time. */
  ask(op: string, input: unknown, timeoutMs?: number): Promise<Answer> {
    if (this.#silence) return Promise.resolve(this.#silence);
    this.running.stdin?.write(`${JSON.stringify({ id: ++this.#asked, op, in: input })}\n`);
    this.op = op;
    this.#timeoutMs = timeoutMs;
    this.#usedMs = 0;
    this.#keepAlive(true);
    this.#look.refresh();
    return new Promise((resolve) => {
      this.#waiting = resolve;
    });
  }

  /** The present call's time stands still until the returned function is called. */
  pause(): () => void {
    if (this.#deadline) this.#usedMs += runningMs() - this.#deadlineSetAt;
    this.#clearDeadline();
    this.#pauses++;
    return () => {
      if (--this.#pauses === 0) this.#look.refresh();
    };
  }

  stop(): void {
    clearTimeout(this.#look);
    this.#keepAlive(true);
    this.running.stop();
  }

  async close(): Promise<void> {
    this.stop();
    await this.running.ended;
  }

  /** An idle sandbox keeps no process from ending. */
  #onLook(): void {
    const timeoutMs = this.#timeoutMs;
    if (!this.#waiting) this.#keepAlive(false);
    else if (timeoutMs !== undefined && this.#pauses === 0 && !this.#deadline) {
      const late = () => this.#fallSilent('over-limit', `gave no answer in ${timeoutMs} ms`);
      this.#deadline = new Timer(Math.max(0, timeoutMs - this.#usedMs - LOOK_AFTER_MS) / 1000, late);
      this.#deadlineSetAt = runningMs();
    }
  }

  #keepAlive(isWanted: boolean): void {
    if (isWanted !== this.#isKeptAlive) this.running.keepAlive(isWanted);
    this.#isKeptAlive = isWanted;
  }

  #hear(line: string): void {
    if (line.trim() === '') return;
    const answer = this.#waiting && answerIn(line, this.#asked);
    if (answer && roundedInteger(line)) this.#fallSilent('EPROTOCOL', `answered with an integer that ${WOULD_ROUND}`);
    else if (answer) this.#settle(answer);
    else this.#fallSilent('EPROTOCOL', `printed ${show(line)}, which is not an answer to what it was asked`);
  }

  #fallSilent(code: NoAnswer['code'], what: string, ending?: Ending): void {
    this.#silence ??= { kind: 'silence', code, what, stderr: this.#stderr.trim(), ending };
    this.#settle(this.#silence);
  }

  #settle(answer: Answer): void {
    this.#waiting?.(answer);
    this.#waiting = undefined;
    this.#clearDeadline();
    this.#look.refresh();
  }

  #clearDeadline(): void {
    this.#deadline?.clear();
    this.#deadline = undefined;
  }
}

function answerIn(line: string, id: number): Answer | undefined {
  const reply = parseJson(line);
  // This fails for a value that is nested too deep for anything after it to walk.
  if (line.length > SHALLOW_LENGTH && !orElse(() => JSON.stringify(reply))) return undefined;
  if (!isRecord(reply) || reply.id !== id) return undefined;
  const { error } = reply;
  if (isRecord(error) && typeof error.code === 'string') {
    return { kind: 'error', code: error.code, message: typeof error.message === 'string' ? error.message : '' };
  }
  return 'out' in reply && !error ? { kind: 'out', out: reply.out } : undefined;
}
