import type { Logged } from '../../kernel/log/chain.ts';
import type { Log, Projection } from '../../kernel/log/log.ts';
import type { Reason } from '../../kernel/reason.ts';
import type { Envelope } from '../../kernel/receipts/envelope.ts';
import type { Stored } from '../../kernel/store.ts';
import { VERSION } from '../../kernel/version.ts';
import { AssayError } from '../../util/errors.ts';
import { didYouMean } from '../../util/suggest.ts';
import type { ModulePair } from '../read/identity.ts';
import type { Runtime } from '../run/runtime.ts';
import type { ModuleVerdict } from '../verify/verify.ts';
import type { Workspace } from '../workspace.ts';

interface About extends ModulePair {
  workspace: string;
  name: string;
}

export interface Judged extends About {
  type: 'module.judged';
  runtime: Runtime;
  /** The version of Assay that judged. */
  judge: string;
  outcome: 'admitted' | 'refused';
  /** False for a refusal that a quieter machine might not repeat. */
  reusable: boolean;
  /** As an agent may see them, and without their detail. */
  reasons: Reason[];
  lines: number;
  /** The whole verdict, held-out detail included. */
  verdict: Stored<ModuleVerdict>;
  receipt?: Stored<Envelope>;
  /** The agent that wrote it, for `fill`. */
  agent?: string;
}

export interface WentLive extends About {
  type: 'module.live';
  /** The number of the event that admitted it. */
  admission: number;
  /** Builds leave a pinned artifact live. */
  pinned: boolean;
}

export type LedgerEntry = Logged<Judged>;
export type Live = Logged<WentLive>;

const projection: Projection<Judged | WentLive> = {
  name: 'modules',
  version: 1,
  prefixes: ['module.judged', 'module.live'],
  reset: `
    DROP TABLE IF EXISTS module_entries;
    DROP TABLE IF EXISTS module_live;
    CREATE TABLE module_entries (seq INTEGER PRIMARY KEY, workspace TEXT, name TEXT, contract TEXT, artifact TEXT);
    CREATE INDEX module_entries_by_pair ON module_entries (workspace, name, contract, artifact);
    CREATE TABLE module_live (workspace TEXT, name TEXT, seq INTEGER, PRIMARY KEY (workspace, name));`,
  apply(database, events) {
    for (const { type, seq, workspace, name, contract, artifact } of events) {
      if (type === 'module.live') database.run('REPLACE INTO module_live VALUES (?, ?, ?)', workspace, name, seq);
      else database.run('INSERT INTO module_entries VALUES (?, ?, ?, ?, ?)', seq, workspace, name, contract, artifact);
    }
  },
};

/** Which artifacts were admitted under which contracts, and which one of each module is live. */
export class Ledger {
  readonly #log: Log;
  readonly #workspace: string;

  constructor({ project, path }: Pick<Workspace, 'project' | 'path'>) {
    this.#log = project.log;
    this.#workspace = path;
  }

  /** Oldest first. Without a name, every module's. */
  entries(name?: string): LedgerEntry[] {
    const from = 'module_entries e JOIN log USING (seq) WHERE workspace = ?';
    return name === undefined
      ? this.#select(`${from} ORDER BY seq`)
      : this.#select(`${from} AND name = ? ORDER BY seq`, name);
  }

  /** Every judgement of these pairs, oldest first, in one query. */
  entriesFor(pairs: ({ name: string } & ModulePair)[]): LedgerEntry[] {
    const wanted = JSON.stringify(pairs.map(({ name, contract, artifact }) => [name, contract, artifact]));
    return this.#select(
      `json_each(?2) w CROSS JOIN module_entries e ON workspace = ?1 AND name = w.value ->> 0
       AND contract = w.value ->> 1 AND artifact = w.value ->> 2 JOIN log ON log.seq = e.seq ORDER BY e.seq`,
      wanted,
    );
  }

  live(name: string): Live | undefined {
    return this.#select<Live>('module_live JOIN log USING (seq) WHERE workspace = ? AND name = ?', name)[0];
  }

  allLive(): Map<string, Live> {
    const all = this.#select<Live>('module_live JOIN log USING (seq) WHERE workspace = ?');
    return new Map(all.map((live) => [live.name, live]));
  }

  admissionOf({ admission }: Live): LedgerEntry {
    const from = 'module_entries JOIN log USING (seq) WHERE workspace = ? AND seq = ?';
    const [entry] = this.#select<LedgerEntry>(from, admission);
    if (!entry) throw new Error(`Event ${admission} is not an admission.`);
    return entry;
  }

  record(judged: Omit<Judged, 'type' | 'workspace'>): LedgerEntry {
    return this.#log.append({ type: 'module.judged', workspace: this.#workspace, ...judged });
  }

  /** Returns what is live afterwards. Without `pin`, a pinned artifact stays. */
  makeLive({ name, contract, artifact, seq }: LedgerEntry, pin?: boolean): Live {
    return this.#log.transaction(() => {
      const now = this.live(name);
      const pinned = pin ?? false;
      if (now && ((now.pinned && pin === undefined) || (now.admission === seq && now.pinned === pinned))) return now;
      const about = { workspace: this.#workspace, name, contract, artifact };
      return this.#log.append<WentLive>({ type: 'module.live', ...about, admission: seq, pinned });
    });
  }

  #select<E>(rest: string, ...values: (string | number)[]): E[] {
    const database = this.#log.project(projection);
    const rows = database.all<{ line: string }>(`SELECT line FROM ${rest}`, this.#workspace, ...values);
    return rows.map(({ line }) => JSON.parse(line));
  }
}

export function requireLive(workspace: Workspace, name: string): Live {
  const ledger = new Ledger(workspace);
  const live = ledger.live(name);
  if (live) return live;
  throw new AssayError('no-live-artifact', `No module "${name}" has a live artifact.`, {
    hint: didYouMean(name, [...ledger.allLive().keys()]) ?? `Admit one with \`assay module build ${name}\`.`,
    exitCode: 1,
  });
}

/** The verdict that stands for one pair: the latest by this judge on this runtime. */
export function hitAmong(entries: readonly LedgerEntry[], runtime: Runtime): LedgerEntry | undefined {
  const wanted = JSON.stringify(runtime);
  const latest = entries.findLast((entry) => entry.judge === VERSION && JSON.stringify(entry.runtime) === wanted);
  return latest?.reusable ? latest : undefined;
}
