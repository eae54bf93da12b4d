import { Database } from '../../util/database.ts';
import { AssayError, errorCode } from '../../util/errors.ts';
import { runningMs } from '../../util/timers.ts';
import { sha256 } from '../digest.ts';
import { EVENT_FORMAT, GENESIS, type LogEvent, type Logged, type LogHead } from './chain.ts';

const DATABASE_FORMAT = 1;
const PAGE = 1000;
const BUSY_TIMEOUT_MS = 60_000;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS log (seq INTEGER PRIMARY KEY, type TEXT NOT NULL, line TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS log_by_type ON log (type, seq);
  CREATE TRIGGER IF NOT EXISTS log_keeps_lines BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'append-only'); END;
  CREATE TRIGGER IF NOT EXISTS log_keeps_rows BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'append-only'); END;
  CREATE TABLE IF NOT EXISTS projections (name TEXT PRIMARY KEY, version INTEGER NOT NULL, seq INTEGER NOT NULL);
  PRAGMA user_version = ${DATABASE_FORMAT};`;

/** Tables that are a pure function of the log, and so can be dropped and rebuilt at any time. */
export interface Projection<E extends LogEvent> {
  name: string;
  /** Raise it when `reset` or `apply` changes, and the tables are rebuilt. */
  version: number;
  /** SQL that drops the tables and makes them empty. */
  reset: string;
  /** It is shown the events whose type starts with one of these. */
  prefixes: string[];
  /** Takes the next events in order, a page at a time. */
  apply(database: Database, events: Logged<E>[]): void;
}

/** One append-only table of JSON lines, each naming the digest of the line before. */
export class Log {
  readonly #database: Database;

  constructor(path: string, beforeCreating = () => {}) {
    this.#database = new Database(path, BUSY_TIMEOUT_MS);
    const format = this.#database.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
    if (format > DATABASE_FORMAT) {
      throw new AssayError('newer-format', `${path} was written by a newer Assay (format ${format}).`, {
        hint: 'Upgrade Assay.',
      });
    }
    if (format > 0) return;
    beforeCreating();
    this.#create();
  }

  /** Fills a new log with the lines of an old one, byte for byte. */
  refill(lines: string[]): void {
    this.transaction(() => {
      for (const line of lines) {
        const { seq, type } = JSON.parse(line);
        this.#database.run('INSERT INTO log VALUES (?, ?, ?)', seq, type, line);
      }
    });
  }

  /** Reads the whole file. */
  isIntact(): boolean {
    return this.#database.get<{ quick_check: string }>('PRAGMA quick_check')?.quick_check === 'ok';
  }

  append<E extends LogEvent>(event: E, time = new Date().toISOString()): Logged<E> {
    return this.transaction(() => {
      const head = this.head();
      const chain = { v: EVENT_FORMAT, seq: head.seq + 1, time, prev: head.digest };
      // Spread twice: the chain's fields come first in the line, and no event can replace them.
      const logged = { ...chain, ...event, ...chain };
      this.#database.run('INSERT INTO log VALUES (?, ?, ?)', logged.seq, logged.type, JSON.stringify(logged));
      return logged;
    });
  }

  /** Makes "read the state, decide, append" one step, against every other process. */
  transaction<T>(body: () => T): T {
    return this.#database.transaction(body);
  }

  head(): LogHead {
    const last = this.#database.get<LogRow>('SELECT seq, line FROM log ORDER BY seq DESC LIMIT 1');
    return last ? { seq: last.seq, digest: sha256(last.line) } : { seq: 0, digest: GENESIS };
  }

  /** The exact lines after event number `after`, in order. */
  *lines(after = 0, prefixes = ['']): Generator<string> {
    for (const page of this.#pages(after, prefixes)) yield* page;
  }

  *#pages(after: number, prefixes: string[]): Generator<string[]> {
    const wanted = prefixes.map(() => 'type GLOB ?').join(' OR ');
    const sql = `SELECT seq, line FROM log NOT INDEXED WHERE seq > ? AND (${wanted}) ORDER BY seq LIMIT ${PAGE}`;
    for (let last: number | undefined = after; last !== undefined; ) {
      const rows: LogRow[] = this.#database.all<LogRow>(sql, last, ...prefixes.map((prefix) => `${prefix}*`));
      yield rows.map(({ line }) => line);
      last = rows[PAGE - 1]?.seq;
    }
  }

  *events<E extends LogEvent = LogEvent>(after = 0, prefixes = ['']): Generator<Logged<E>> {
    for (const line of this.lines(after, prefixes)) yield JSON.parse(line);
  }

  latest<E extends LogEvent>(type: E['type']): Logged<E> | undefined {
    const row = this.#database.get<LogRow>('SELECT seq, line FROM log WHERE type = ? ORDER BY seq DESC LIMIT 1', type);
    return row && JSON.parse(row.line);
  }

  /** Brings a projection's tables up to the log's head, and returns the database to query them in. */
  project<E extends LogEvent>(projection: Projection<E>): Database {
    if (this.#progressOf(projection) === this.head().seq) return this.#database;
    this.transaction(() => {
      const done = this.#progressOf(projection);
      if (done === undefined) this.#database.exec(projection.reset);
      for (const page of this.#pages(done ?? 0, projection.prefixes)) {
        const events = page.map((line) => JSON.parse(line));
        projection.apply(this.#database, events);
      }
      const { name, version } = projection;
      this.#database.run('REPLACE INTO projections VALUES (?, ?, ?)', name, version, this.head().seq);
    });
    return this.#database;
  }

  /** Each projection is made again from the log when it is next read. */
  forgetProjections(): void {
    this.#database.run('DELETE FROM projections');
  }

  close(): void {
    this.#database.close();
  }

  #progressOf({ name, version }: { name: string; version: number }): number | undefined {
    return this.#database.get<LogRow>('SELECT seq FROM projections WHERE name = ? AND version = ?', name, version)?.seq;
  }

  #create(): void {
    // Changing the journal mode ignores the busy timeout, so two first commands at once must retry.
    for (const deadline = runningMs() + BUSY_TIMEOUT_MS; ; ) {
      try {
        this.#database.exec('PRAGMA journal_mode = WAL');
        break;
      } catch (error) {
        if (errorCode(error) !== 'SQLITE_BUSY' || runningMs() > deadline) throw error;
      }
    }
    this.transaction(() => this.#database.exec(SCHEMA));
  }
}

interface LogRow {
  seq: number;
  line: string;
}
