import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type Libsql from 'libsql';
import { remembered } from './collections.ts';

export type SqlValue = string | number | null;

let driver: typeof Libsql | undefined;

/** To tell which C library this is, it asks Node for a whole diagnostic report. Given none, it finds out far sooner. */
export function loadDriver(): typeof Libsql {
  if (driver) return driver;
  const { getReport } = process.report;
  process.report.getReport = () => ({});
  try {
    driver = require('libsql') as typeof Libsql;
    return driver;
  } finally {
    process.report.getReport = getReport;
  }
}

/** SQLite, as far as Assay uses it. No other file knows the driver. */
export class Database {
  readonly #driver: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement<unknown[]>>();
  #inTransaction = false;

  constructor(path: string, busyTimeoutMs: number) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.#driver = new (loadDriver())(path);
    this.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
  }

  exec(sql: string): void {
    this.#driver.exec(sql);
  }

  run(sql: string, ...values: SqlValue[]): void {
    this.#prepare(sql).run(values);
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#prepare(sql).all(values) as Row[];
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    // The driver's own get() adds a field to the row.
    return this.all<Row>(sql, ...values)[0];
  }

  /** Holds the write lock throughout, so what `body` read is still true when it writes. Calls may nest. */
  transaction<T>(body: () => T): T {
    if (this.#inTransaction) return body();
    this.exec('BEGIN IMMEDIATE');
    this.#inTransaction = true;
    try {
      const result = body();
      this.exec('COMMIT');
      return result;
    } catch (error) {
      // After some failures, such as a full disk, SQLite has rolled back already.
      if (this.#driver.inTransaction) this.exec('ROLLBACK');
      throw error;
    } finally {
      this.#inTransaction = false;
    }
  }

  close(): void {
    this.#statements.clear();
    this.#driver.close();
  }

  #prepare(sql: string): Libsql.Statement<unknown[]> {
    return remembered(this.#statements, sql, () => this.#driver.prepare<unknown[]>(sql));
  }
}
