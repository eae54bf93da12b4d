// What the library's callers hold: an open project, and its warm modules.

import { resolve } from 'node:path';
import { text } from '../kernel/policy/values.ts';
import { checkArguments, folder, optionsOf, signal } from '../util/arguments.ts';
import { AssayError } from '../util/errors.ts';
import { withClock } from '../util/timers.ts';
import { LiveModules } from './call.ts';
import { invoke } from './run/invoke.ts';
import { openWorkspace, type Workspace } from './workspace.ts';

const IDLE_MS = 30_000;
const shared = new Map<string, Session>();

/** Throws unless these are what the function `caller` takes. */
export function folderOf(caller: string, name: string, settings: { cwd?: string } | undefined, here: string): string {
  checkArguments(caller, { name: text, options: optionsOf({ cwd: folder }) }, { name, options: settings });
  return resolve(here, settings?.cwd ?? '.');
}

/** One for each folder, until it has been idle for a while. */
export function sharedSession(from: string): Session {
  const known = shared.get(from);
  if (known) return known;
  const session = new Session(from);
  const watch = setInterval(() => {
    if (session.wasUsed()) return;
    clearInterval(watch);
    shared.delete(from);
    session.close().catch(() => {});
  }, IDLE_MS).unref();
  shared.set(from, session);
  return session;
}

export class Session {
  readonly #calls = new Set<Promise<unknown>>();
  #opening: Promise<{ workspace: Workspace; modules: LiveModules }> | undefined;
  #closing: Promise<void> | undefined;
  #isUsed = false;

  #end = () => {};
  /** The clock that limits are measured by runs for as long as the session is open. */
  readonly #ended = withClock(() => new Promise<void>((resolve) => (this.#end = resolve)));

  constructor(private readonly from: string) {}

  async call(name: string, op: string, input: unknown, options?: { signal?: AbortSignal }): Promise<unknown> {
    // The full check would take as long as a warm call, so the usual arguments go without.
    const isUsual = typeof op === 'string' && op !== '' && (options === undefined || isOnlySignal(options));
    if (!isUsual) checkArguments(`the module ${name}`, { op: text, options: optionsOf({ signal }) }, { op, options });
    if (this.#closing) throw new AssayError('usage', `The module ${name} has been closed.`);
    const call = this.#open().then(({ modules }) => invoke(modules.current(name), op, input, options?.signal));
    this.#isUsed = true;
    this.#calls.add(call);
    try {
      return await call;
    } finally {
      this.#calls.delete(call);
    }
  }

  /** Starts the module's sandbox. If that fails, nothing is left open. */
  async warm(name: string): Promise<void> {
    try {
      await (await this.#open()).modules.current(name).start();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /** Since this was last asked. */
  wasUsed(): boolean {
    const wasUsed = this.#isUsed || this.#calls.size > 0;
    this.#isUsed = false;
    return wasUsed;
  }

  close(): Promise<void> {
    const closeAll = async () => {
      await Promise.allSettled(this.#calls);
      const open = await this.#opening;
      await open?.modules.close().finally(() => open.workspace.project.close());
    };
    this.#closing ??= closeAll()
      .finally(this.#end)
      .then(() => this.#ended);
    return this.#closing;
  }

  /** A failure is not kept, since the workspace may be made later. */
  #open() {
    this.#opening ??= openWorkspace(this.from)
      .then(async (workspace) => ({ workspace, modules: await LiveModules.open(workspace) }))
      .catch((error) => {
        this.#opening = undefined;
        throw error;
      });
    return this.#opening;
  }
}

function isOnlySignal(options: { signal?: unknown } | null): boolean {
  return options?.signal instanceof AbortSignal && Object.keys(options).length === 1;
}
