import { dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { text } from '../kernel/policy/values.ts';
import type { Project } from '../kernel/project.ts';
import { groupBy } from '../util/collections.ts';
import { decodeText, readNamedFile } from '../util/files.ts';
import { withLock } from '../util/locks.ts';
import { parseToml } from '../util/toml.ts';
import { addTasks, type GivenTask, type NewTask } from './add.ts';
import { Backlog } from './backlog.ts';
import type { ChecklistItem } from './checklist.ts';
import { personsTaskInput, taskInput } from './input.ts';
import { acceptIfPlan } from './plans.ts';
import { summarize, type TaskSummary } from './summary.ts';
import type { Task } from './task.ts';

const TOML_TASK = /^[ \t]*(\[\[\s*"?task|task\s*=)/m;

const oneOrMany = z.optional(
  z.pipe(
    z.transform((value) => (typeof value === 'string' ? [value] : value)),
    z.array(text),
  ),
);

const fields = { prompt: text, id: z.optional(text), owns: oneOrMany, after: oneOrMany };
const personsFields = {
  ...fields,
  agent: z.optional(text),
  may_edit: oneOrMany,
  tests: z.optional(text),
  heldout: z.optional(text),
};
export const BACKLOG_SCHEMA = z.strictObject({ task: z.array(z.extend(personsTaskInput, personsFields)) });
const agentsBacklog = z.strictObject({
  task: z.array(z.extend(z.pick(taskInput, { priority: true }), fields)).check(z.minLength(1)),
});

/** What every task of a file gets, unless it says otherwise. */
export type SharedOptions = Omit<GivenTask, 'prompt'>;

export interface Imported {
  tasks: TaskSummary[];
  /** The tasks that were made earlier of items that are still open. */
  known: TaskSummary[];
}

/** Adds all that a TOML backlog or a Markdown checklist holds, or nothing. */
export async function importFile(project: Project, file: string, options: SharedOptions = {}): Promise<Imported> {
  const page = decodeText(readNamedFile(file), file);
  const isToml = /\.toml$/i.test(file) || (!/\.(md|markdown)$/i.test(file) && TOML_TASK.test(page));
  if (!isToml) return importChecklist(project, page, { file, options });
  const wanted = readBacklogFile(file).map((task) => ({ ...options, ...task }));
  const tasks = await addTasks(project, wanted);
  acceptIfPlan(project, file);
  return { tasks: tasks.map(summarize), known: [] };
}

export async function importChecklist(
  project: Project,
  page: string,
  { file = 'The checklist', options }: { file?: string; options?: SharedOptions } = {},
): Promise<Imported> {
  const items = (await import('./checklist.ts')).readChecklist(page, file);
  return withLock(project.lockPath('import'), async () => {
    const taskOf = matchItems(items, new Backlog(project).all());
    const open = items.filter(({ isDone }) => !isDone);
    const wanted = open.filter((item) => !taskOf.has(item));
    const tasks = await addTasks(
      project,
      wanted.map(({ prompt, text, heading }) => ({ ...options, prompt, item: { text, heading } })),
    );
    return { tasks: tasks.map(summarize), known: open.flatMap((item) => taskOf.get(item) ?? []).map(summarize) };
  });
}

/** An item is known by its first line. Its heading only tells twins apart, since items move and headings are renamed. */
function matchItems(items: ChecklistItem[], tasks: Task[]): Map<ChecklistItem, Task> {
  const taskOf = new Map<ChecklistItem, Task>();
  type ListedAs = Partial<NonNullable<Task['item']>>;
  for (const keyOf of [({ text, heading }: ListedAs) => `${text}\n${heading}`, ({ text }: ListedAs) => text]) {
    const taken = new Set(taskOf.values());
    const free = groupBy(
      tasks.filter((task) => task.item && !taken.has(task)),
      ({ item = {} }) => keyOf(item),
    );
    for (const item of items) {
      const task = taskOf.get(item) ?? free.get(keyOf(item))?.shift();
      if (task) taskOf.set(item, task);
    }
  }
  return taskOf;
}

/** Folders in a backlog file are found from where the file is. */
export function readBacklogFile(file: string, content = readNamedFile(file)): NewTask[] {
  const beside = (folder: string) => resolve(dirname(file), folder);
  return parseToml(content, file, BACKLOG_SCHEMA).task.map(({ may_edit, tests, heldout, ...task }) => ({
    ...task,
    ...(may_edit && { mayEdit: may_edit }),
    ...(tests && { tests: beside(tests) }),
    ...(heldout && { heldout: beside(heldout) }),
  }));
}

/** It says what to do, where and in which order. It can waive no rule, choose no agent, and name no folder of the host. */
export function readAgentsBacklog(toml: string, file: string): NewTask[] {
  return parseToml(Buffer.from(toml), file, agentsBacklog).task;
}
