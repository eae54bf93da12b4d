// What became of a landed commit, after a person has reset, rebased, amended or reverted.
import { mergeTrees } from '../kernel/git/merge.ts';
import type { CommitId, Repository } from '../kernel/git/repository.ts';
import { splitRecords } from '../kernel/git/run.ts';
import { diffTrees } from '../kernel/git/trees.ts';
import { type Task, titleOf } from '../tasks/task.ts';

const MAX_PATHS = 100;
const MAX_MERGES = 5;

interface HistoryEntry {
  commit: CommitId;
  authored: string;
  subject: string;
  message: string;
}

export interface Revert {
  commit: CommitId;
  /** May be abbreviated. */
  of: string;
}

async function logOf(repository: Repository, args: string[]): Promise<HistoryEntry[]> {
  const ask = ['log', '-z', '--no-show-signature', '--no-follow', '--format=%H %at %B', ...args];
  return splitRecords(await repository.git(ask)).map((record) => {
    const [, commit, authored = '', subject = ''] = /^(\S+) (\S*) (.*)/.exec(record) ?? [];
    return { commit: commit as CommitId, authored, subject, message: record };
  });
}

export async function revertsIn(repository: Repository, range: string[]): Promise<Revert[]> {
  const entries = await logOf(repository, ['--fixed-strings', '--grep=This reverts commit', ...range, '--']);
  return entries.flatMap(({ commit, message }) =>
    [...message.matchAll(/This reverts commit ([0-9a-f]{7,})/g)].map(([, of = '']) => ({ commit, of })),
  );
}

export function isReverted(commit: CommitId, reverts: Revert[]): boolean {
  return reverts.some((revert) => commit.startsWith(revert.of) && !isReverted(revert.commit, reverts));
}

/** Those of the commits that the tip does not descend from, or that git has collected. Two calls serve any number. */
export async function notOn(repository: Repository, tip: CommitId, commits: CommitId[]): Promise<Set<string>> {
  const input = [...new Set(commits)].map((commit) => `${commit}\n`).join('');
  if (!input) return new Set();
  const [known, beside] = await Promise.all([
    repository.git(['cat-file', '--batch-check'], { input }),
    repository.git(['rev-list', '--ignore-missing', '--stdin', `^${tip}`], { input }),
  ]);
  return new Set([...beside.text.split('\n'), ...(known.text.match(/^\w+(?= missing$)/gm) ?? [])]);
}

/** The commit on the target that now holds the work of one that has left it. `unknown` where the history cannot tell. */
export async function successorOf(
  repository: Repository,
  task: Task,
  landed: CommitId,
  tip: CommitId,
): Promise<CommitId | 'none' | 'unknown'> {
  // Once git has collected the commit, the lane's snapshot still shows the change.
  const snapshot = task.attempts.at(-1)?.lane?.snapshot?.commit;
  const old = (await repository.findCommit(landed)) ?? (snapshot && (await repository.findCommit(snapshot)));
  const parent = old && (await repository.findCommit(`${old}^`));
  if (!old || !parent || (await isCutOff(repository, old, tip))) return 'unknown';
  const paths = (await diffTrees(repository, parent, old)).map(({ path }) => path).slice(0, MAX_PATHS);
  const [[original], later] = await Promise.all([
    logOf(repository, ['-1', old, '--']),
    logOf(repository, ['--reverse', '--full-history', '--no-merges', tip, `^${old}`, '--', ...paths]),
  ]);

  const subjects = [titleOf(task), original?.subject ?? []].flat();
  // Another clone has a task t1 too. A rebase and an amendment keep the time at which a commit was written.
  const heir = later.find(({ authored, message }) => {
    const tasks = [...message.matchAll(/^\s*Assay-Task: (\S+)/gm)].map(([, id]) => id);
    const isAsOld = authored === original?.authored;
    return tasks.length > 0
      ? tasks.includes(task.id) && (isAsOld || subjects.some((subject) => message.includes(subject)))
      : isAsOld;
  });
  if (heir) return heir.commit;

  // Squashed or committed afresh, it is known only by this: to make the change again changes nothing.
  const [base, theirs] = await Promise.all([repository.treeOf(parent), repository.treeOf(old)]);
  for (const { commit } of new Set([...later.slice(0, MAX_MERGES), ...later.slice(-1)])) {
    const ours = await repository.treeOf(commit);
    const { tree, conflicts } = await mergeTrees(repository, { base, ours, theirs });
    if (tree === ours && conflicts.length === 0) return commit;
  }
  return 'none';
}

async function isCutOff(repository: Repository, commit: CommitId, tip: CommitId): Promise<boolean> {
  return !(await repository.ask(['merge-base', commit, tip])) && (await repository.isShallow());
}
