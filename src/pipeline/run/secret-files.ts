import { type BigIntStats, lstatSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Project } from '../../kernel/project.ts';
import { WORKDIR } from '../../sandbox/grant.ts';
import { type Analysis, touchesFiles } from '../effects/effects.ts';
import type { WorkingFolder } from './folder.ts';

/** File times come from a coarser clock than this process's. */
const CLOCK_SLACK_MS = 2000;

interface Writer {
  execution_id: string;
  node: string;
}

/** A file is known by its inode and birth time: those survive a rename, and its name could itself be a secret. */
type SecretWrite =
  | ({ type: 'pipeline.secret-write-began'; folder: string } & Writer)
  | ({ type: 'pipeline.secret-write-ended'; files: string[] } & Writer);

export type Exposure =
  | { kind: 'tainted'; by: Writer }
  /** The node names each file that it opens and none is secret, so those that are can be kept from it. */
  | { kind: 'clear'; hide: string[] };

/** Remembers, from run to run, the files that nodes wrote while they held a secret. */
export class SecretFiles {
  readonly #project: Project;
  readonly #folder: WorkingFolder;
  readonly #execution: string;
  #writers: Map<string, Writer> | undefined;

  constructor(project: Project, folder: WorkingFolder, execution: string) {
    this.#project = project;
    this.#folder = folder;
    this.#execution = execution;
  }

  get exist(): boolean {
    return this.#present().length > 0;
  }

  exposureOf({ effects, opaque }: Analysis): Exposure {
    const present = this.#present();
    const paths = effects.filter(({ kind }) => touchesFiles(kind)).map(({ path }) => path);
    const isExact = !opaque && !paths.includes(undefined);
    const named = new Set(paths.map((path) => this.#identityAt(path ?? '')));
    const read = present.filter(({ stat }) => !isExact || stat.isSymbolicLink() || named.has(identityOf(stat)));
    const by = (read.find(({ writer }) => writer.execution_id !== this.#execution) ?? read[0])?.writer;
    return by ? { kind: 'tainted', by } : { kind: 'clear', hide: present.map(({ path }) => path) };
  }

  /** Runs a node that holds a secret and can write, and marks what changed meanwhile. */
  async watch<T>(node: string, body: () => Promise<T>): Promise<T> {
    this.#known();
    const writer = { execution_id: this.#execution, node };
    const version = (stat: BigIntStats) => `${identityOf(stat)}:${stat.ctimeNs}`;
    const before = new Set(this.#list().map(({ stat }) => version(stat)));
    this.#project.log.append<SecretWrite>({
      type: 'pipeline.secret-write-began',
      ...writer,
      folder: this.#folder.path,
    });
    try {
      return await body();
    } finally {
      this.#mark(writer, (stat) => !before.has(version(stat)));
    }
  }

  #mark({ execution_id, node }: Writer, changed: (stat: BigIntStats) => boolean): void {
    const files = this.#list().flatMap(({ stat }) => (changed(stat) ? identityOf(stat) : []));
    this.#project.log.append<SecretWrite>({ type: 'pipeline.secret-write-ended', execution_id, node, files });
    for (const file of files) this.#known().set(file, { execution_id, node });
  }

  #present(): { path: string; stat: BigIntStats; writer: Writer }[] {
    const known = this.#known();
    return (known.size > 0 ? this.#list() : []).flatMap((file) => {
      const writer = known.get(identityOf(file.stat));
      return writer ? { ...file, writer } : [];
    });
  }

  #known(): Map<string, Writer> {
    if (this.#writers) return this.#writers;
    this.#writers = new Map();
    const { log } = this.#project;
    if (!log.latest('pipeline.secret-write-began')) return this.#writers;
    const unfinished = new Map<string, Writer & { time: string }>();
    for (const event of log.events<SecretWrite>(0, ['pipeline.secret-write-'])) {
      const key = `${event.execution_id} ${event.node}`;
      if (event.type === 'pipeline.secret-write-ended') {
        unfinished.delete(key);
        for (const file of event.files) this.#writers.set(file, event);
      } else if (event.folder === this.#folder.path) unfinished.set(key, event);
    }
    // A run that was killed could not say what it wrote, so all that changed since it began counts.
    for (const writer of unfinished.values()) {
      this.#mark(writer, (stat) => stat.ctimeMs >= Date.parse(writer.time) - CLOCK_SLACK_MS);
    }
    return this.#writers;
  }

  #list(): { path: string; stat: BigIntStats }[] {
    return this.#folder.files().flatMap((path) => {
      const stat = lstatSync(join(this.#folder.path, path), { bigint: true, throwIfNoEntry: false });
      return stat ? { path, stat } : [];
    });
  }

  #identityAt(path: string): string | undefined {
    try {
      return identityOf(statSync(join(this.#folder.path, relative(WORKDIR, resolve(WORKDIR, path))), { bigint: true }));
    } catch {
      return undefined;
    }
  }
}

function identityOf({ ino, birthtimeNs }: BigIntStats): string {
  return `${ino}:${birthtimeNs}`;
}
