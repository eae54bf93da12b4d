// To find hidden state, a module is asked again in new processes, and to start Node is most of what a verdict costs.
// Code that uses nothing but the language cannot tell a new V8 realm from a new process, and a realm is a hundred times
// cheaper. Realms only ever confirm: at any doubt, or any fault, real processes decide.

import { DEFAULT_LIMITS, type Grant } from '../../sandbox/grant.ts';
import { remembered } from '../../util/collections.ts';
import { AssayError, ignoring } from '../../util/errors.ts';
import { allEnded } from '../../util/slots.ts';
import { type Module, runnableFiles } from '../read/module.ts';
import type { Asked } from './checked.ts';
import { GUEST_ENV, Guest } from './guest.ts';
import { GUEST_FOLDER, guestMount } from './provisions.ts';
import { needsOf, type RunContext } from './runtime.ts';

// If an object of the warm realm ever reached a module's, it could neither compile code nor be changed.
const FLAGS = ['--experimental-vm-modules', '--disallow-code-generation-from-strings', '--frozen-intrinsics'];
/** It only spares a try that would fail. The realm itself notices whatever is missing. */
const NEEDS_NODE = /\brequire\(|\bmodule\.exports\b|\bfrom\s*['"][^.]/;
const MOST_CHARACTERS = 2 ** 20;
const LOAD_MS = 5000;
/** V8 counts too little of a realm's memory to collect it in time. */
const REALMS_PER_HOST = 100;

export interface VerdictContext extends RunContext {
  /** Several verdicts may share them. Whoever gives them closes them. */
  realms?: Realms;
}

export type Answerer = Pick<Asked, 'ask'>;

/** A sandbox that makes realms. It serves one verdict at a time, and mounts nothing of any module. */
interface Host {
  guest: Guest;
  realmsLeft: number;
}

export class Realms {
  readonly #idle = new Map<string, Host[]>();

  /** Whether `passes` holds with realms in place of processes. False says nothing about the module. */
  async confirm(module: Module, context: RunContext, passes: (open: () => Answerer) => Promise<boolean>) {
    const code = codeOf(module, context);
    if (!code) return false;
    const { signal } = context;
    const key = JSON.stringify([needsOf(module, { withTests: false }), module.toolchain.limits]);
    const idle = remembered(this.#idle, key, (): Host[] => []);
    const host = idle.pop() ?? (await startHost(module, context));
    const stop = () => host.guest.stop();
    signal?.addEventListener('abort', stop);
    let count = 0;
    try {
      signal?.throwIfAborted();
      return (await passes(() => realmIn(host, count++, code)).catch(ignoring('left-realm'))) ?? false;
    } finally {
      signal?.removeEventListener('abort', stop);
      if (host.realmsLeft > 0 && !signal?.aborted) idle.push(host);
      else await host.guest.close();
      signal?.throwIfAborted();
    }
  }

  close(): Promise<void> {
    return allEnded([...this.#idle.values()].flatMap((idle) => idle.splice(0)).map(({ guest }) => guest.close()));
  }
}

/** Undefined for a module that plainly needs a process. */
function codeOf(module: Module, { store }: RunContext): object | undefined {
  const { language, entry } = module.toolchain;
  if (language !== 'js') return undefined;
  const scripts = Object.entries(runnableFiles(module)).filter(([path]) => /\.m?js$/.test(path));
  const files = Object.fromEntries(scripts.map(([path, { digest }]) => [path, String(store.get(digest))]));
  const all = Object.values(files).join('\n');
  if (!all || all.length > MOST_CHARACTERS || NEEDS_NODE.test(all)) return undefined;
  return { files, entry, operations: Object.keys(module.interface.operations) };
}

async function startHost(module: Module, { environments }: RunContext): Promise<Host> {
  const { sandbox, resolve } = await environments.for(needsOf(module, { withTests: false }));
  const limits = { ...DEFAULT_LIMITS, ...module.toolchain.limits, seconds: undefined };
  const grant: Grant = { mounts: [guestMount()], cwd: '/tmp', env: GUEST_ENV, limits };
  const command = resolve(['node', '--no-warnings', ...FLAGS, `${GUEST_FOLDER}/realm-guest.cjs`]);
  return { guest: new Guest(await (await sandbox()).start(command, grant)), realmsLeft: REALMS_PER_HOST };
}

/** Like a process, it loads the module at its first call. */
function realmIn(host: Host, index: number, code: object): Answerer {
  const send = async (op: string, request: object, timeoutMs?: number) => {
    const answer = await host.guest.ask(op, { index, ...request }, timeoutMs);
    if (answer.kind === 'silence') host.realmsLeft = 0;
    else if (answer.kind === 'out' || answer.code !== 'ELEFT') return answer;
    throw new AssayError('left-realm', 'The module needs a process.');
  };
  let loading: Promise<unknown> | undefined;
  host.realmsLeft--;
  return {
    async ask(op, input, { timeoutMs } = {}) {
      loading ??= send('__load', code, LOAD_MS);
      await loading;
      return send(op, { input }, timeoutMs);
    },
  };
}
