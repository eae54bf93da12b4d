import type { Logged } from '../../kernel/log/chain.ts';
import type { Log, Projection } from '../../kernel/log/log.ts';
import type { Reason } from '../../kernel/reason.ts';
import type { Envelope } from '../../kernel/receipts/envelope.ts';
import type { Strength } from '../../kernel/receipts/evidence.ts';
import type { Store, Stored } from '../../kernel/store.ts';
import { VERSION } from '../../kernel/version.ts';
import { AssayError } from '../../util/errors.ts';
import { didYouMean } from '../../util/suggest.ts';
import { artifactId, shortId } from '../names.ts';
import type { Linked, ModulePair } from '../read/identity.ts';
import { closureOf, type Named } from '../read/links.ts';
import { errorOf, type ModuleReason, moduleReason } from '../reason.ts';
import type { Runtime } from '../run/runtime.ts';
import type { ModuleVerdict } from '../verify/verify.ts';
import type { Workspace } from '../workspace.ts';

interface About extends Linked {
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

export interface Revoked extends Pick<About, 'workspace' | 'name' | 'artifact'> {
  type: 'module.revoked';
  why: string;
  by: string;
  /** The modules whose live artifact was this one, or called it. */
  withdrawn: string[];
}

export interface Measured extends Omit<About, 'calls'> {
  type: 'module.strength';
  strength: Stored<Strength>;
}

/** An admission, by the number of its event. */
export type ModuleAdmission = Named & { seq: number };
export type LedgerEntry = Logged<Judged>;
export type Live = Logged<WentLive>;

const projection: Projection<Judged | WentLive | Revoked | Measured> = {
  name: 'modules',
  version: 2,
  prefixes: ['module.judged', 'module.live', 'module.revoked', 'module.strength'],
  reset: `
    DROP TABLE IF EXISTS module_entries;
    DROP TABLE IF EXISTS module_live;
    DROP TABLE IF EXISTS module_notes;
    CREATE TABLE module_entries (seq INTEGER PRIMARY KEY, workspace TEXT, name TEXT, contract TEXT, artifact TEXT);
    CREATE INDEX module_entries_by_pair ON module_entries (workspace, name, contract, artifact);
    CREATE TABLE module_live (workspace TEXT, name TEXT, seq INTEGER, PRIMARY KEY (workspace, name));
    CREATE TABLE module_notes (kind TEXT, name TEXT, artifact TEXT, workspace TEXT, seq INTEGER, PRIMARY KEY (kind, name, artifact, workspace));`,
  apply(database, events) {
    for (const event of events) {
      const { type, seq, workspace, name, artifact } = event;
      if (event.type === 'module.judged') {
        database.run(
          'INSERT INTO module_entries VALUES (?, ?, ?, ?, ?)',
          seq,
          workspace,
          name,
          event.contract,
          artifact,
        );
        continue;
      }
      database.run('REPLACE INTO module_notes VALUES (?, ?, ?, ?, ?)', type, name, artifact, workspace, seq);
      if (type === 'module.live') database.run('REPLACE INTO module_live VALUES (?, ?, ?)', workspace, name, seq);
      for (const gone of 'withdrawn' in event ? event.withdrawn : []) {
        database.run('DELETE FROM module_live WHERE workspace = ? AND name = ?', workspace, gone);
      }
    }
  },
};

type Note = WentLive | Revoked | Measured;

/** Which artifacts were admitted under which contracts, and which one of each module is live. */
export class Ledger {
  readonly #log: Log;
  readonly #store: Store;
  readonly #workspace: string;

  constructor({ project, path }: Pick<Workspace, 'project' | 'path'>) {
    this.#log = project.log;
    this.#store = project.store;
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

  recordStrength({ name, contract, artifact }: Named, strength: Strength): void {
    const about = { workspace: this.#workspace, name, contract, artifact };
    this.#log.append<Measured>({ type: 'module.strength', ...about, strength: this.#store.putJson(strength) });
  }

  strengthOf(module: Named): Strength | null {
    const measured = this.noteOn('module.strength', module);
    return measured?.contract === module.contract ? this.#store.getJson(measured.strength) : null;
  }

  /** The latest event of this type about an artifact. */
  noteOn<T extends Note['type']>(type: T, { name, artifact }: Pick<About, 'name' | 'artifact'>) {
    const from = 'module_notes JOIN log USING (seq) WHERE workspace = ? AND kind = ? AND name = ? AND artifact = ?';
    return this.#select<Logged<Extract<Note, { type: T }>>>(from, type, name, artifact)[0];
  }

  /** Without `pin`, a module stays as pinned as it was. Throws for what has been revoked, however lately. */
  makeLive(admission: ModuleAdmission, pin?: boolean): Live {
    const { name, contract, artifact, calls, seq } = admission;
    return this.#log.transaction(() => {
      const now = this.live(name);
      const pinned = pin ?? now?.pinned ?? false;
      if (now?.admission === seq && now.pinned === pinned) return now;
      const [revoked] = closureOf(this.#store, admission).flatMap((one) => this.noteOn('module.revoked', one) ?? []);
      if (revoked) throw errorOf(revokedReason(revoked));
      const about = { workspace: this.#workspace, name, contract, artifact, calls };
      return this.#log.append<WentLive>({ type: 'module.live', ...about, admission: seq, pinned });
    });
  }

  /** In the same step it stops being live, and so does whatever calls it. Returns what that took away. */
  revoke(revocation: Pick<Revoked, 'name' | 'artifact' | 'why' | 'by'>): Live[] {
    const isIt = ({ name, artifact }: Named) => name === revocation.name && artifact === revocation.artifact;
    return this.#log.transaction(() => {
      const gone = [...this.allLive().values()].filter((live) => closureOf(this.#store, live).some(isIt));
      const withdrawn = gone.map(({ name }) => name);
      this.#log.append<Revoked>({ type: 'module.revoked', workspace: this.#workspace, ...revocation, withdrawn });
      return gone;
    });
  }

  #select<E>(rest: string, ...values: (string | number)[]): E[] {
    const database = this.#log.project(projection);
    const rows = database.all<{ line: string }>(`SELECT line FROM ${rest}`, this.#workspace, ...values);
    return rows.map(({ line }) => JSON.parse(line));
  }
}

export function revokedReason({ name, artifact, why }: Revoked): ModuleReason {
  const message = `The artifact ${shortId(artifactId(artifact))} of ${name} was revoked: ${why}`;
  return moduleReason('revoked', message, { hint: `Change its code, or run \`assay module checkout ${name}\`.` });
}

/** In any workspace of the project, since a receipt names none. */
export function findRevocation(log: Log, name: string, artifact: string): Revoked | undefined {
  const from = "module_notes JOIN log USING (seq) WHERE kind = 'module.revoked' AND name = ? AND artifact = ?";
  const row = log.project(projection).get<{ line: string }>(`SELECT line FROM ${from}`, name, artifact);
  return row && JSON.parse(row.line);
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

/** The verdict that stands for one pair: the latest by this judge, on this runtime and with these callees. */
export function hitAmong(
  entries: readonly LedgerEntry[],
  runtime: Runtime,
  { calls }: Linked,
): LedgerEntry | undefined {
  const wanted = JSON.stringify(runtime);
  const latest = entries.findLast(
    (entry) => entry.judge === VERSION && entry.calls === calls && JSON.stringify(entry.runtime) === wanted,
  );
  return latest?.reusable ? latest : undefined;
}
