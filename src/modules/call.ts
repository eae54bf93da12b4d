import { allEnded } from '../util/slots.ts';
import { type Live, requireLive } from './ledger/ledger.ts';
import { splitTarget } from './names.ts';
import { loadModule } from './read/module.ts';
import type { CheckedModule } from './run/checked.ts';
import { Environments } from './run/environments.ts';
import { invoke, type ModuleCalls, openWarm } from './run/invoke.ts';
import type { Workspace } from './workspace.ts';

/** Asking the log takes as long as a call. No command that changes what is live can end this soon after. */
const FRESH_MS = 1;

interface Warm {
  live: Live;
  /** The log's last event when `live` was last seen to be so. */
  seen: number;
  lookedAt: number;
  module: CheckedModule;
}

/** Answers each call with the artifact that is live at that moment. */
export class LiveModules implements ModuleCalls {
  readonly #warm = new Map<string, Warm>();
  readonly #closing: Promise<void>[] = [];

  private constructor(
    private readonly workspace: Workspace,
    private readonly environments: Environments,
  ) {}

  static async open(workspace: Workspace): Promise<LiveModules> {
    return new LiveModules(workspace, await Environments.of(workspace.project));
  }

  async call(target: string, input: unknown, signal?: AbortSignal): Promise<unknown> {
    const { name, op = '' } = splitTarget(target);
    return invoke(this.current(name), op, input, signal);
  }

  /** Throws where nothing is live. */
  current(name: string): CheckedModule {
    const { workspace, environments } = this;
    const { log, store } = workspace.project;
    const [warm, lookedAt] = [this.#warm.get(name), performance.now()];
    if (warm && lookedAt - warm.lookedAt < FRESH_MS) return warm.module;
    const seen = log.head().seq;
    const live = warm?.seen === seen ? warm.live : requireLive(workspace, name);
    const isSame = warm?.live.admission === live.admission;
    if (warm && !isSame) this.#closing.push(warm.module.close().catch(() => {}));
    // The store's copy answers, so that nothing in the module's folder can break a call.
    const module = isSame ? warm.module : openWarm(name, loadModule(store, live), { store, environments });
    this.#warm.set(name, { live, seen, lookedAt, module });
    return module;
  }

  close(): Promise<void> {
    return allEnded([...this.#closing, ...[...this.#warm.values()].map(({ module }) => module.close())]);
  }
}
