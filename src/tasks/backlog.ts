import type { Log, Projection } from '../kernel/log/log.ts';
import type { Project } from '../kernel/project.ts';
import type { Database, SqlValue } from '../util/database.ts';
import { AssayError } from '../util/errors.ts';
import { didYouMean } from '../util/suggest.ts';
import { applyEvent, newTask, type TaskEvent } from './events.ts';
import { TASK_STATES, type Task, type TaskState } from './task.ts';

const projection: Projection<TaskEvent> = {
  name: 'tasks',
  version: 4,
  prefixes: ['task.'],
  reset: `
    DROP TABLE IF EXISTS tasks;
    CREATE TABLE tasks (
      id TEXT PRIMARY KEY, added INTEGER, state TEXT, since TEXT, unsettled INTEGER, has_why INTEGER, after TEXT, task TEXT
    );
    CREATE INDEX tasks_with_why ON tasks (state, since) WHERE has_why;
    CREATE INDEX tasks_with_after ON tasks (state) WHERE after IS NOT NULL;
    CREATE INDEX tasks_by_state ON tasks (state, since);
    CREATE INDEX tasks_unsettled ON tasks (unsettled);`,
  apply(database, events) {
    // A task's row is read and written once for a page, however many events it has there.
    const changed = new Map<string, Task>();
    for (const event of events) {
      if (event.type === 'task.added') {
        database.run('INSERT INTO tasks (id, added) VALUES (?, ?)', event.task, event.seq);
        changed.set(event.task, newTask(event));
        continue;
      }
      const before = changed.get(event.task) ?? select(database, 'WHERE id = ?', event.task)[0];
      const task = before && applyEvent(before, event);
      if (task) changed.set(task.id, task);
    }
    for (const task of changed.values()) {
      const unsettled = Number(task.wave !== undefined || (task.state === 'admitted' && task.landing.length > 0));
      const { id, state, since, why, options } = task;
      const after = options.after.length > 0 ? JSON.stringify(options.after) : null;
      const update =
        'UPDATE tasks SET (state, since, unsettled, has_why, after, task) = (?, ?, ?, ?, ?, ?) WHERE id = ?';
      database.run(update, state, since, unsettled, Number(Boolean(why)), after, JSON.stringify(task), id);
    }
  },
};

function select(database: Database, clause: string, ...values: SqlValue[]): Task[] {
  return database
    .all<{ task: string }>(`SELECT task FROM tasks ${clause}`, ...values)
    .map((row) => JSON.parse(row.task));
}

/** A project's tasks, as its log has them. Every read is current, whichever process wrote last. */
export class Backlog {
  readonly #log: Log;

  constructor(project: Project) {
    this.#log = project.log;
  }

  /** Appends the event, and returns the task as it then is. */
  record(event: TaskEvent): Task {
    return this.#log.transaction(() => {
      this.#log.append(event);
      return this.get(event.task);
    });
  }

  /** Records the event only while the task is in that state. */
  recordIf(state: TaskState, event: TaskEvent): Task | undefined {
    return this.#log.transaction(() => (this.get(event.task).state === state ? this.record(event) : undefined));
  }

  find(id: string): Task | undefined {
    return select(this.#tables(), 'WHERE id = ?', id)[0];
  }

  get(id: string): Task {
    const task = this.find(id);
    if (task) return task;
    const ids = this.#tables().all<{ id: string }>('SELECT id FROM tasks');
    const nearest = didYouMean(
      id,
      ids.map((row) => row.id),
    );
    throw new AssayError('unknown-task', `There is no task "${id}".`, {
      hint: nearest ?? '`assay task list` shows them all.',
    });
  }

  /** In the order they were added. */
  all(): Task[] {
    return select(this.#tables(), 'ORDER BY added');
  }

  /** In the order they were added. */
  inState(state: TaskState): Task[] {
    return select(this.#tables(), 'WHERE state = ? ORDER BY added', state);
  }

  /** Those that entered the state last, newest first. */
  latest(state: TaskState, most: number): Task[] {
    return select(this.#tables(), 'WHERE state = ? ORDER BY since DESC LIMIT ?', state, most);
  }

  /** Those that have been in the state since that time or a later one, oldest first. */
  enteredSince(state: TaskState, time: string, most = -1): Task[] {
    return select(this.#tables(), 'WHERE state = ? AND since >= ? ORDER BY since LIMIT ?', state, time, most);
  }

  /** Newest first. */
  page(state: TaskState | undefined, offset: number, most: number): Task[] {
    const clause = 'WHERE state = coalesce(?, state) ORDER BY rowid DESC LIMIT ? OFFSET ?';
    return select(this.#tables(), clause, state ?? null, most, offset);
  }

  /** Those that say why they are in the state, oldest first. */
  withWhy(state: TaskState): Task[] {
    return select(this.#tables(), 'INDEXED BY tasks_with_why WHERE state = ? AND has_why ORDER BY since', state);
  }

  /** Queued tasks that come after one in these states. No queued task is read unless there is such a one. */
  queuedAfter(states: TaskState[]): Task[] {
    if (states.every((state) => this.latest(state, 1).length === 0)) return [];
    const ids = 'SELECT id FROM tasks WHERE state IN (SELECT value FROM json_each(?))';
    const comesAfter = `after IS NOT NULL AND EXISTS (SELECT 1 FROM json_each(after) WHERE value IN (${ids}))`;
    return select(
      this.#tables(),
      `INDEXED BY tasks_with_after WHERE state = 'queued' AND ${comesAfter}`,
      JSON.stringify(states),
    );
  }

  /** Those that a wave holds or was landing, and so may need recovery. */
  unsettled(): Task[] {
    return select(this.#tables(), 'WHERE unsettled = 1');
  }

  counts(): Record<TaskState, number> {
    const rows = this.#tables().all<{ state: string; n: number }>(
      'SELECT state, count(*) AS n FROM tasks GROUP BY state',
    );
    const entries = TASK_STATES.map((state) => [state, rows.find((row) => row.state === state)?.n ?? 0]);
    return Object.fromEntries(entries);
  }

  #tables(): Database {
    return this.#log.project(projection);
  }
}
