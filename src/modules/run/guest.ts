import { chmodSync } from 'node:fs';
import { join, posix } from 'node:path';
import { createInterface } from 'node:readline';
import { withScratch } from '../../kernel/scratch.ts';
import type { Store } from '../../kernel/store.ts';
import { writeFiles } from '../../kernel/tree.ts';
import { DEFAULT_LIMITS, type Grant, WORKDIR } from '../../sandbox/grant.ts';
import { describeEnding, type Running } from '../../sandbox/sandbox.ts';
import { assetPath } from '../../util/assets.ts';
import { orElse } from '../../util/errors.ts';
import { parseJson } from '../../util/json.ts';
import { roundedInteger } from '../../util/json-text.ts';
import { Timer } from '../../util/timers.ts';
import { type Module, runnableFiles } from '../read/module.ts';
import { isRecord, own, show, WOULD_ROUND } from '../values.ts';
import { type Environment, INTERPRETERS } from './runtime.ts';

/** What a module's clock shows, unless it is impure. */
const FIXED_TIME = Date.UTC(2000, 0, 1);
const GUESTS: Record<string, string> = { js: 'module-guest.mjs', py: 'module-guest.py' };
const ENV = { TZ: 'UTC', PYTHONHASHSEED: '0', PYTHONDONTWRITEBYTECODE: '1', PYTHONUNBUFFERED: '1', PYTHONUTF8: '1' };
const KEPT_STDERR = 2000;

export type Answer = { kind: 'out'; out: unknown } | { kind: 'error'; code: string; message: string } | NoAnswer;

/** No answer came, and none will. `what` completes a sentence that starts with "The module". */
export interface NoAnswer {
  kind: 'silence';
  code: 'EPROTOCOL' | 'over-limit';
  what: string;
  stderr: string;
}

export interface GuestContext {
  store: Store;
  environment: Environment;
  signal?: AbortSignal;
}

export function hasEntry({ artifact, toolchain }: Module): boolean {
  return own(artifact.files, toolchain.entry) !== undefined;
}

/** Runs the implementation in a sandbox for as long as `body` takes. Only inputs go in. */
export function withGuest<T>(module: Module, context: GuestContext, body: (guest: Guest) => Promise<T>): Promise<T> {
  const { store, environment, signal } = context;
  return withScratch('module', async (folder) => {
    writeFiles(store, runnableFiles(module), folder);
    chmodSync(join(folder, module.toolchain.entry), 0o755);
    const { command, grant } = launchOf(module, folder);
    const running = await (await environment.sandbox()).start(environment.resolve(command), grant, { signal });
    try {
      return await body(new Guest(running));
    } finally {
      running.stop();
      await running.ended;
      signal?.throwIfAborted();
    }
  });
}

function launchOf({ toolchain, interface: face, manifest }: Module, folder: string) {
  const entry = posix.join(WORKDIR, toolchain.entry);
  const grant: Grant = {
    mounts: [{ access: 'read', source: folder, target: WORKDIR }],
    cwd: WORKDIR,
    env: ENV,
    limits: { ...DEFAULT_LIMITS, ...toolchain.limits },
  };
  const [interpreter, guest] = [own(INTERPRETERS, toolchain.language), own(GUESTS, toolchain.language)];
  if (!interpreter || !guest) return { command: [entry], grant };
  const target = `/assay/${guest}`;
  grant.mounts.push({ access: 'read', source: assetPath(guest), target });
  const operations = Object.keys(face.operations);
  const settings = { name: manifest.module.name, entry, operations, impure: face.impure, now: FIXED_TIME };
  return { command: [interpreter, target, JSON.stringify(settings)], grant };
}

/** One running implementation. It is asked one thing at a time, and whatever it says is only data. */
export class Guest {
  #stderr = '';
  #asked = 0;
  #waiting: ((answer: Answer) => void) | undefined;
  #silence: NoAnswer | undefined;

  constructor(private readonly running: Running) {
    running.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR);
    });
    const lines = createInterface({ input: running.stdout }).on('line', (line) => this.#hear(line));
    const drained = new Promise((resolve) => lines.once('close', resolve));
    // A failure to clean up is reported by whoever awaits `ended`.
    Promise.all([running.ended, drained]).then(
      ([ending]) => {
        const code = ending.kind === 'over-limit' ? 'over-limit' : 'EPROTOCOL';
        this.#fallSilent(code, `${describeEnding(ending)} before it answered`);
      },
      () => this.#fallSilent('EPROTOCOL', 'ended before it answered'),
    );
  }

  /** Without `timeoutMs` it has the rest of the sandbox's time. */
  async ask(op: string, input: unknown, timeoutMs?: number): Promise<Answer> {
    if (this.#silence) return this.#silence;
    const late = () => this.#fallSilent('over-limit', `gave no answer in ${timeoutMs} ms`);
    const timer = timeoutMs === undefined ? undefined : new Timer(timeoutMs / 1000, late);
    const answer = await new Promise<Answer>((resolve) => {
      this.#waiting = resolve;
      this.running.stdin?.write(`${JSON.stringify({ id: ++this.#asked, op, in: input })}\n`);
    });
    timer?.clear();
    return answer;
  }

  #hear(line: string): void {
    if (line.trim() === '') return;
    const answer = this.#waiting && answerIn(line, this.#asked);
    if (answer && roundedInteger(line)) this.#fallSilent('EPROTOCOL', `answered with an integer that ${WOULD_ROUND}`);
    else if (answer) this.#settle(answer);
    else this.#fallSilent('EPROTOCOL', `printed ${show(line)}, which is not an answer to what it was asked`);
  }

  #fallSilent(code: NoAnswer['code'], what: string): void {
    this.#silence ??= { kind: 'silence', code, what, stderr: this.#stderr.trim() };
    this.#settle(this.#silence);
  }

  #settle(answer: Answer): void {
    this.#waiting?.(answer);
    this.#waiting = undefined;
  }
}

function answerIn(line: string, id: number): Answer | undefined {
  const reply = parseJson(line);
  // This fails for a value that is nested too deep for anything after it to walk.
  if (!orElse(() => JSON.stringify(reply))) return undefined;
  if (!isRecord(reply) || reply.id !== id) return undefined;
  const { error } = reply;
  if (isRecord(error) && typeof error.code === 'string') {
    return { kind: 'error', code: error.code, message: typeof error.message === 'string' ? error.message : '' };
  }
  return 'out' in reply && !error ? { kind: 'out', out: reply.out } : undefined;
}
