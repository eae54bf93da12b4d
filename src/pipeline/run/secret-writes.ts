import { rmSync } from 'node:fs';
import { digestOf } from '../../kernel/digest.ts';
import { isLocked, withLock } from '../../util/locks.ts';

export interface Writer {
  execution_id: string;
  node: string;
}

type Began = { type: 'pipeline.secret-write-began'; folder: string } & Writer;
/** A file is known by its inode and birth time: those survive a rename, and its name could itself be a secret. */
type Ended = { type: 'pipeline.secret-write-ended'; files: string[] } & Writer;

type Timed<Event> = Event & { time: string };
export type WriteEvent = Began | Ended;

/** Where such writes are recorded: the log, for a folder that other runs share. */
export interface WriteJournal {
  append(event: WriteEvent): void;
  /** Those that it has not given yet, oldest first. */
  unread(): Iterable<Timed<WriteEvent>>;
  lockPath(name: string): string;
}

const keyOf = ({ execution_id, node }: Writer) => digestOf([execution_id, node]).slice(0, 16);

/** The nodes that could write while they held a secret: in this run, earlier ones and those beside it. */
export class SecretWrites {
  /** By the identity of each file that one of them wrote. */
  readonly writers = new Map<string, Writer>();
  /** Oldest first. */
  readonly begun: Timed<Began>[] = [];
  readonly #unfinished = new Map<string, Timed<Began>>();

  constructor(private readonly journal: WriteJournal) {}

  catchUp(): void {
    for (const event of this.journal.unread()) {
      if (event.type === 'pipeline.secret-write-began') {
        this.begun.push(event);
        this.#unfinished.set(keyOf(event), event);
      } else {
        this.#unfinished.delete(keyOf(event));
        for (const file of event.files) this.writers.set(file, event);
      }
    }
  }

  /** Of the writes that have begun and not ended, those whose run is still alive and those whose run was killed. */
  unfinished(): Record<'alive' | 'killed', Timed<Began>[]> {
    this.catchUp();
    const free = [...this.#unfinished.values()].filter((write) => !isLocked(this.#lockPath(write)));
    // A writer frees its lock only after it has logged its end.
    this.catchUp();
    const all = [...this.#unfinished.values()];
    return { alive: all.filter((write) => !free.includes(write)), killed: all.filter((write) => free.includes(write)) };
  }

  /** Logs the start of `body`, and at its end the files that it has `written`. */
  record<T>(writer: Writer, folder: string, body: () => Promise<T>, written: () => string[]): Promise<T> {
    return withLock(this.#lockPath(writer), async () => {
      this.journal.append({ type: 'pipeline.secret-write-began', ...writer, folder });
      try {
        return await body();
      } finally {
        this.end(writer, written());
      }
    });
  }

  end({ execution_id, node }: Writer, files: string[]): void {
    this.journal.append({ type: 'pipeline.secret-write-ended', execution_id, node, files });
    rmSync(this.#lockPath({ execution_id, node }), { force: true });
  }

  #lockPath(writer: Writer): string {
    return this.journal.lockPath(`secret-write-${keyOf(writer)}`);
  }
}
