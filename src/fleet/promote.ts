import { contentOf, type Project, requireRepository } from '../kernel/project.ts';
import { addToGitTree, type Files } from '../kernel/tree.ts';
import { idLike, optionsOf } from '../tasks/add.ts';
import { Backlog } from '../tasks/backlog.ts';
import { asStored, filesOf } from '../tasks/contract.ts';
import { destinationOf } from '../tasks/destination.ts';
import { reasonsOf } from '../tasks/detail.ts';
import type { Task } from '../tasks/task.ts';
import { AssayError } from '../util/errors.ts';
import { change } from './actions.ts';
import { handIn } from './steer/by-hand.ts';

export interface Promotion {
  files: string[];
  /** Where the task has landed already: a task with no agent, whose change is these files. A wave judges and lands it. */
  carrier?: Task;
}

/** Makes held-out tests visible: those named, else those that caught something, else all. */
export async function promoteTests(project: Project, id: string, named: string[] = []): Promise<Promotion> {
  const task = new Backlog(project).get(id);
  const heldout = filesOf(project, task.heldout);
  const files = choose(project, task, Object.keys(heldout), named);
  const split = (promoted: boolean): Files =>
    Object.fromEntries(Object.entries(heldout).filter(([path]) => files.includes(path) === promoted));
  const rest = Object.keys(split(false)).length > 0 ? project.store.putJson(split(false)) : undefined;
  const tests = project.store.putJson<Files>({ ...filesOf(project, task.tests), ...split(true) });

  const carrier = task.state === 'landed' ? await carry(project, task, split(true)) : undefined;
  change(project, 'promoted now', ['queued', 'failed', 'cancelled', 'landed'], {
    type: 'task.promoted',
    task: id,
    tests,
    heldout: rest,
  });
  return { files, carrier };
}

function choose(project: Project, task: Task, heldout: string[], named: string[]): string[] {
  if (heldout.length === 0)
    throw new AssayError('nothing-to-promote', `Task ${task.id} has no held-out tests.`, { exitCode: 1 });
  const unknown = named.find((path) => !heldout.includes(path));
  if (unknown)
    throw new AssayError('no-such-file', `${unknown} is not held out by this task.`, {
      hint: `It holds out: ${heldout.join(', ')}.`,
    });
  const blamed = task.attempts.flatMap((attempt) => reasonsOf(project, attempt)).map(({ where }) => where?.file);
  return [named, heldout.filter((path) => blamed.includes(path)), heldout].find((files) => files.length > 0) ?? [];
}

async function carry(project: Project, from: Task, files: Files): Promise<Task> {
  const repository = requireRepository(project);
  const backlog = new Backlog(project);
  const { tip: base } = await destinationOf(repository, from);
  const task = idLike(backlog, from.id, 'tests');
  const tree = await addToGitTree(
    contentOf(project),
    await repository.treeOf(base),
    await asStored(project, files, base),
  );
  const prompt = `Add the tests that task ${from.id} held out`;
  const options = optionsOf({
    onto: from.options.onto,
    mayEdit: Object.keys(files),
    proof: 'unchanged',
    attempts: 1,
    exam: false,
  });
  return handIn(project, { task, base, tree, madeBy: 'none (promoted by a person)' }, () =>
    backlog.record({ type: 'task.added', task, prompt, options }),
  );
}
