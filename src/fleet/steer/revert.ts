// A revert is a task of its own with no agent, so it is judged, queued and signed as any other.

import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { diffTrees } from '../../kernel/git/trees.ts';
import { type Project, requireRepository, whoIsAsking } from '../../kernel/project.ts';
import { replay } from '../../queue/replay.ts';
import { idLike, optionsOf } from '../../tasks/add.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { destinationOf } from '../../tasks/destination.ts';
import { withLandingsSettled } from '../../tasks/settle.ts';
import type { Task } from '../../tasks/task.ts';
import { groupBy } from '../../util/collections.ts';
import { AssayError } from '../../util/errors.ts';
import { literalGlob } from '../../util/globs.ts';
import { requireState } from '../actions.ts';
import { type HandWork, handIn } from './by-hand.ts';

export interface Reverting {
  revert: Task;
  /** The tasks that come after the reverted one, or have since changed its files. */
  dependents: Task[];
}

export function revertTask(project: Project, id: string): Promise<Reverting> {
  const repository = requireRepository(project);
  const backlog = new Backlog(project);
  return withLandingsSettled(project, async () => {
    const task = backlog.get(id);
    requireState(task, 'reverted', ['landed']);
    const commit = task.commit as CommitId;
    const { tip } = await destinationOf(repository, task);
    const parent = await repository.commit(`${commit}^`);
    const all = backlog.all();
    await requireOwnCommit(repository, all, task, commit);
    const dependents = await dependentsOf(repository, all, task, { parent, commit, tip });
    // Asking again after a crash goes on with the first.
    const begun = all.find(({ reverts, state }) => reverts === commit && !/^(failed|cancelled|reverted)$/.test(state));
    if (begun) return { revert: begun, dependents };

    const [withIt, without, onto] = [
      await repository.treeOf(commit),
      await repository.treeOf(parent),
      await repository.treeOf(tip),
    ];
    const { tree, conflicts } = await replay(repository, withIt, without, onto, () => false);
    if (conflicts.length > 0) throw conflict(id, conflicts, dependents);
    return { revert: await addRevert(project, task, commit, { base: tip, tree }), dependents };
  });
}

/** A person may have squashed it with other work, which must not go with it. */
async function requireOwnCommit(
  repository: Repository,
  all: Task[],
  { id, why }: Task,
  commit: CommitId,
): Promise<void> {
  const isShared = all.some((task) => task.id !== id && task.commit === commit);
  const isOwn = !why || (await describe(repository, commit, '%B')).endsWith(`Assay-Task: ${id}`);
  if (isOwn && !isShared) return;
  throw new AssayError(
    'revert-conflicts',
    `Task ${id} cannot be reverted: ${commit.slice(0, 8)} may hold other work too.`,
    {
      hint: `Have an agent undo it: ${undoByAgent(id)}.`,
      exitCode: 1,
    },
  );
}

async function describe(repository: Repository, commit: CommitId, format: string): Promise<string> {
  return (await repository.git(['log', '-1', '--no-show-signature', `--format=${format}`, commit, '--'])).text.trim();
}

function undoByAgent(id: string): string {
  return `\`assay task amend ${id} "undo this"\``;
}

async function addRevert(
  project: Project,
  first: Task,
  commit: CommitId,
  work: Pick<HandWork, 'base' | 'tree'>,
): Promise<Task> {
  const repository = requireRepository(project);
  const backlog = new Backlog(project);
  const task = idLike(backlog, first.id, 'revert');
  const subject = await describe(repository, commit, '%s');
  // In git's own words, by which the first task is known to be gone.
  const prompt = `Revert "${subject}"\n\nThis reverts commit ${commit}.`;
  // To ask for a revert is to approve that its tests and settings go back too.
  const mayEdit = (await diffTrees(repository, work.base, work.tree)).map(({ path }) => literalGlob(path));
  const options = optionsOf({
    agent: first.options.agent,
    onto: first.options.onto,
    mayEdit,
    proof: 'unchanged',
    exam: false,
  });
  const madeBy = `none (reverted by ${await whoIsAsking(project)})`;
  return handIn(project, { task, madeBy, ...work }, () =>
    backlog.record({ type: 'task.added', task, prompt, options, target: first.target, reverts: commit }),
  );
}

/** In the order they were added. */
async function dependentsOf(
  repository: Repository,
  all: Task[],
  { id }: Task,
  { parent, commit, tip }: Record<'parent' | 'commit' | 'tip', CommitId>,
): Promise<Task[]> {
  const paths = (await diffTrees(repository, parent, commit)).map(({ path }) => path);
  const input = `${[tip, `^${commit}`, '--', ...paths].join('\n')}\n`;
  const later = new Set((await repository.git(['rev-list', '--full-history', '--stdin'], { input })).text.split('\n'));
  const standing = all.filter(({ state, reverts }) => !reverts && state !== 'cancelled' && state !== 'reverted');
  const edges = standing.flatMap((task) => task.options.after.map((before) => ({ before, task: task.id })));
  const next = groupBy(edges, ({ before }) => before);
  const ids = new Set([id, ...standing.filter((task) => task.commit && later.has(task.commit)).map((task) => task.id)]);
  for (const one of ids) for (const { task } of next.get(one) ?? []) ids.add(task);
  return standing.filter((task) => task.id !== id && ids.has(task.id));
}

function conflict(id: string, paths: string[], dependents: Task[]): AssayError {
  const landed = dependents.filter(({ commit }) => commit).sort((a, b) => b.since.localeCompare(a.since));
  const first =
    landed.length > 0 ? `Revert what stands on it first: ${landed.map(({ id }) => id).join(', ')}. Or have` : 'Have';
  return new AssayError('revert-conflicts', `Task ${id} cannot be reverted: ${paths.join(', ')} changed again since.`, {
    hint: `${first} an agent undo it: ${undoByAgent(id)}.`,
    exitCode: 1,
  });
}
