import { findPolicyAt } from '../kernel/policy/policy.ts';
import { workingPolicy } from '../kernel/policy/working.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import type { Stored } from '../kernel/store.ts';
import { findTarget } from '../kernel/target.ts';
import { settledTarget } from '../kernel/target-name.ts';
import { type Files, storeFolder } from '../kernel/tree.ts';
import { AssayError, ignoring } from '../util/errors.ts';
import { findCycles } from '../util/graph.ts';
import { Backlog } from './backlog.ts';
import { filesOf } from './contract.ts';
import type { TaskRequest } from './events.ts';
import { originOf } from './heldout.ts';
import { requireLabel } from './label.ts';
import { nameChecks } from './names.ts';
import type { HeldoutOrigin, Task, TaskOptions } from './task.ts';

const MAX_PROMPT_LENGTH = 200_000;
// An id becomes part of a ref and of a folder's name.
const ID = /^(?!.*(\.\.|\.lock$|\.$))[A-Za-z0-9][\w.-]{0,63}$/;

export interface NewTask extends Partial<TaskOptions>, Origin {
  prompt: string;
  id?: string;
  /** Folders that are laid over the repository's root. */
  tests?: string;
  heldout?: string;
}

/** Where a prompt came from, which only Assay can say. */
type Origin = Pick<Task, 'issue' | 'item' | 'follows'>;
export type GivenTask = Omit<NewTask, keyof Origin>;

/** Adds all of the tasks or none. One may come `after` another of the same call. */
export async function addTasks(project: Project, wanted: NewTask[]): Promise<Task[]> {
  const target = await settledTarget(requireRepository(project));
  const check = nameChecks(project);
  const terms: TaskRequest[] = [];
  for (const task of wanted) terms.push(await prepare(project, task, check));
  const backlog = new Backlog(project);
  return project.log.transaction(() => {
    const tasks = requireAddable(project, wanted).map(({ id, issue, item, follows }, index) =>
      backlog.record({ type: 'task.added', task: id, issue, item, follows, target, ...(terms[index] as TaskRequest) }),
    );
    requireSameBranch(backlog, tasks);
    return tasks;
  });
}

/** Checks what a task names, and stores its tests. */
export async function prepare(project: Project, task: GivenTask, check = nameChecks(project)): Promise<TaskRequest> {
  requireValid(task);
  if (task.agent !== undefined) await check.agent(task.agent);
  const onto = task.onto === undefined ? undefined : await check.branch(task.onto);
  const [tests, heldout] = [storeTests(project, task.tests), storeTests(project, task.heldout)];
  const heldoutOrigin =
    task.heldout === undefined ? undefined : await requireUnseen(project, task.heldout, filesOf(project, heldout));
  return { prompt: task.prompt, options: optionsOf({ ...task, onto }), tests, heldout, heldoutOrigin };
}

/** Work that has landed on one branch is not there for a task on another. */
export function requireSameBranch(backlog: Backlog, tasks: Task[]): void {
  for (const { id, options } of tasks) {
    const other = options.after
      .map((before) => backlog.get(before))
      .find((before) => before.options.onto !== options.onto);
    if (!other) continue;
    const message = `Task ${id} cannot come after ${other.id}, which lands on ${other.options.onto ?? 'the target'}.`;
    throw new AssayError('bad-task', message, {
      hint: 'Give both the same --onto, or merge that work and leave out --after.',
    });
  }
}

/** Throws unless these tasks could be added now. Returns them, each with its id. */
export function requireAddable(project: Project, wanted: NewTask[]): (NewTask & { id: string })[] {
  const backlog = new Backlog(project);
  const given = new Set(wanted.map(({ id }) => id));
  let count = Object.values(backlog.counts()).reduce((a, b) => a + b);
  const freeId = (): string => (backlog.find(`t${++count}`) || given.has(`t${count}`) ? freeId() : `t${count}`);
  const order = new Map<string, string[]>();
  const tasks = wanted.map((task) => {
    requireValid(task);
    const id = task.id ?? freeId();
    if (backlog.find(id) || order.has(id)) {
      throw new AssayError('task-exists', `There is already a task "${id}".`, {
        hint: `Choose another id${order.has(id) ? '' : `, or run \`assay task retry ${id}\``}.`,
      });
    }
    order.set(id, task.after ?? []);
    return { ...task, id };
  });
  requireOrder(backlog, order);
  return tasks;
}

/** A free id for a task that comes of another, such as `t1-revert` or `t1-revert-2`. */
export function idLike(backlog: Backlog, first: string, kind: string): string {
  const stem = `${first.slice(0, 50)}-${kind}`;
  let id = stem;
  for (let count = 2; backlog.find(id); count++) id = `${stem}-${count}`;
  return id;
}

export function optionsOf(task: Partial<TaskOptions>): TaskOptions {
  const { agent, owns = [], mayEdit = [], after = [], priority = 0, proof = 'red-green', attempts = 3 } = task;
  return {
    agent,
    owns,
    mayEdit,
    after,
    priority,
    proof,
    attempts,
    stages: task.stages ?? false,
    review: Boolean(task.review || task.stages),
    exam: task.exam,
    onto: task.onto,
    label: task.label,
  };
}

export function requireText(text: string, what: string): void {
  if (text.trim() === '') throw new AssayError('bad-task', `The ${what} is empty.`);
  if (text.length > MAX_PROMPT_LENGTH) throw new AssayError('too-large', `The ${what} holds over 200,000 characters.`);
}

function requireValid({ id, prompt, label, owns = [], mayEdit = [] }: NewTask): void {
  requireText(prompt, 'prompt');
  if (label !== undefined) requireLabel(label);
  if (id !== undefined && !ID.test(id)) {
    throw new AssayError('bad-task', `"${id}" cannot be a task's id.`, {
      hint: 'Use up to 64 letters, digits, dots, dashes and underscores.',
    });
  }
  if ([...owns, ...mayEdit].some((glob) => glob.trim() === '')) throw new AssayError('bad-task', 'A glob is empty.');
}

export function requireOrder(backlog: Backlog, order: Map<string, string[]>): void {
  for (const id of [...order.values()].flat()) if (!order.has(id)) backlog.get(id);
  const [cycle] = findCycles(order);
  if (cycle) throw new AssayError('bad-task', `These tasks wait for each other: ${cycle.join(' → ')}.`);
}

function storeTests(project: Project, folder: string | undefined): Stored<Files> | undefined {
  if (folder === undefined) return undefined;
  const files = storeFolder(project.store, folder);
  if (Object.keys(files).length === 0) throw new AssayError('bad-task', `The folder ${folder} holds no files.`);
  return project.store.putJson(files);
}

/** A held-out folder that is committed would reach every lane as part of the base. */
async function requireUnseen(project: Project, source: string, files: Files): Promise<HeldoutOrigin | undefined> {
  const repository = requireRepository(project);
  const target = await findTarget(repository).catch(ignoring('no-target'));
  if (!target) return undefined;
  // An edit to the policy hides nothing until it is committed.
  const policy = (await findPolicyAt(repository, target.tip)) ?? workingPolicy(project.root);
  // In `pr` mode lanes start from the remote's branch, and the user's own may get there yet.
  const tips = new Set([target.tip, (await repository.findCommit(`refs/heads/${target.branch}`)) ?? target.tip]);
  return originOf(project, policy, { branch: target.branch, tips: [...tips] }, { source, files });
}
