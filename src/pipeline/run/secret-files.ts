import { type BigIntStats, lstatSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { WORKDIR } from '../../sandbox/grant.ts';
import { orElse } from '../../util/errors.ts';
import { isInside } from '../../util/files.ts';
import { type Analysis, touchesFiles } from '../effects/effects.ts';
import type { WorkingFolder } from './folder.ts';
import { SecretWrites, type WriteJournal, type Writer } from './secret-writes.ts';

/** File times come from a coarser clock than this process's. */
const CLOCK_SLACK_MS = 2000;

/** When a node was found to have no secret file within its reach. */
export interface Clearance {
  /** How many secret writes had begun. */
  writes: number;
  time: number;
}

export type Exposure =
  | { kind: 'tainted'; by: Writer }
  /** The node names each file that it opens and none is secret, so those that are can be kept from it. */
  | { kind: 'clear'; hide: string[]; clearance: Clearance };

/** Knows which files of the folder were written by a node that held a secret. */
export class SecretFiles {
  readonly #writes: SecretWrites;

  constructor(
    journal: WriteJournal,
    private readonly folder: WorkingFolder,
    private readonly execution: string,
  ) {
    this.#writes = new SecretWrites(journal);
  }

  get exist(): boolean {
    return this.#writerBeside() !== undefined || this.#present().length > 0;
  }

  exposureOf({ effects, opaque }: Analysis): Exposure {
    this.#writes.catchUp();
    const clearance = { writes: this.#writes.begun.length, time: Date.now() };
    const beside = this.#writerBeside();
    if (beside) return { kind: 'tainted', by: beside };
    const present = this.#present();
    const paths = effects.filter(({ kind }) => touchesFiles(kind)).map(({ path }) => path);
    const isExact = !opaque && !paths.includes(undefined);
    const named = new Set(paths.map((path) => this.#identityAt(path ?? '')));
    const read = present.filter(({ stat }) => !isExact || stat.isSymbolicLink() || named.has(identityOf(stat)));
    const by = (read.find(({ writer }) => writer.execution_id !== this.execution) ?? read[0])?.writer;
    return by ? { kind: 'tainted', by } : { kind: 'clear', hide: present.map(({ path }) => path), clearance };
  }

  /** A node of another run that began to write here since the clearance, which is then void. */
  writerSince({ writes }: Clearance): Writer | undefined {
    this.#writes.catchUp();
    return this.#writes.begun.slice(writes).find((write) => this.#isBeside(write));
  }

  /** Runs a node that holds a secret and can write, and marks what changed meanwhile. */
  watch<T>(node: string, body: () => Promise<T>): Promise<T> {
    const version = (stat: BigIntStats) => `${identityOf(stat)}:${stat.ctimeNs}`;
    const before = new Set(this.#list().map(({ stat }) => version(stat)));
    const written = () => this.#identities((stat) => !before.has(version(stat)));
    return this.#writes.record({ execution_id: this.execution, node }, this.folder.path, body, written);
  }

  /** For a writer that was not watched to its end: all that changed since it began counts. */
  markSince(writer: Writer, time: number): void {
    const changed = this.#identities((stat) => stat.ctimeMs >= time - CLOCK_SLACK_MS);
    this.#writes.end(writer, changed);
    this.#writes.catchUp();
  }

  /** A node of another run that may be writing a secret here now. */
  #writerBeside(): Writer | undefined {
    const { alive, killed } = this.#writes.unfinished();
    for (const write of killed) if (write.folder === this.folder.path) this.markSince(write, Date.parse(write.time));
    return alive.find((write) => this.#isBeside(write));
  }

  #isBeside({ execution_id, folder }: Writer & { folder: string }): boolean {
    const { path } = this.folder;
    return execution_id !== this.execution && (isInside(folder, path) || isInside(path, folder));
  }

  #present(): { path: string; stat: BigIntStats; writer: Writer }[] {
    const { writers } = this.#writes;
    return (writers.size > 0 ? this.#list() : []).flatMap((file) => {
      const writer = writers.get(identityOf(file.stat));
      return writer ? { ...file, writer } : [];
    });
  }

  #identities(wanted: (stat: BigIntStats) => boolean): string[] {
    return this.#list().flatMap(({ stat }) => (wanted(stat) ? identityOf(stat) : []));
  }

  #list(): { path: string; stat: BigIntStats }[] {
    return this.folder.files().flatMap((path) => {
      const stat = lstatSync(join(this.folder.path, path), { bigint: true, throwIfNoEntry: false });
      return stat ? { path, stat } : [];
    });
  }

  #identityAt(path: string): string | undefined {
    const onHost = join(this.folder.path, relative(WORKDIR, resolve(WORKDIR, path)));
    return orElse(() => identityOf(statSync(onHost, { bigint: true })));
  }
}

function identityOf({ ino, birthtimeNs }: BigIntStats): string {
  return `${ino}:${birthtimeNs}`;
}
