import { sha256 } from '../../kernel/digest.ts';
import { refsUnder, worktreesOf } from '../../kernel/git/refs.ts';
import type { CommitId, Repository, TreeId } from '../../kernel/git/repository.ts';
import { runGit } from '../../kernel/git/run.ts';
import { workingTreeOf } from '../../kernel/git/working-tree.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { readLane } from '../lanes/keep.ts';

export const BACKUP_REFS = 'refs/assay/backup/';

export interface Backup {
  /** Under BACKUP_REFS: `heads/BRANCH`, `worktrees/NAME` or `lanes/TASK`. */
  name: string;
  commit: CommitId;
  /** What it held at the last cycle, or failing that what it grew from. Undefined if it has not changed. */
  changedFrom?: CommitId | 'nothing';
}

/** Keeps branches, uncommitted work and running lanes under refs. No index and no working tree is touched. */
export async function backUp(project: Project): Promise<Backup[]> {
  const repository = requireRepository(project);
  const kept = await refsUnder(repository, BACKUP_REFS);
  const branches = await refsUnder(repository, 'refs/heads/');
  const backups: Backup[] = [];
  for (const [branch, commit] of branches) {
    const name = nameOfBranch(branch);
    const from = kept.get(name) ?? (await forkPoint(repository, commit, [...kept.values()]));
    backups.push({ name, commit, changedFrom: from === commit ? undefined : from });
  }
  const keepTree = async (name: string, tree: TreeId, parent: CommitId | undefined) => {
    const last = kept.get(name);
    if (last && (await repository.treeOf(last)) === tree) return backups.push({ name, commit: last });
    const commit = await repository.commitTree(tree, parent ? [parent] : [], `Backup of ${name}\n`);
    return backups.push({ name, commit, changedFrom: last ?? parent ?? 'nothing' });
  };

  for (const [index, { path }] of (await worktreesOf(repository)).entries()) {
    const head = await runGit(path, ['rev-parse', '--verify', '--quiet', 'HEAD'], { allow: [1] });
    const name = nameOfWorktree(path, index);
    await keepTree(
      name,
      await workingTreeOf(path, { skipsUnreadable: true }),
      head.code === 0 ? (head.text as CommitId) : undefined,
    );
  }
  const lanes = new Backlog(project).unsettled().filter(({ wave }) => wave);
  for (const task of lanes) {
    const attempt = task.attempts.at(-1);
    // A lane may end, and its folder go, while it is being read. Its wave has kept the work then.
    const taken = attempt && !attempt.lane && (await readLane(project, task, attempt).catch(() => undefined));
    if (taken) await keepTree(`lanes/${task.id}`, taken.tree, attempt.base);
  }

  const moved = backups
    .filter(({ name, commit }) => kept.get(name) !== commit)
    .map(({ name, commit }) => `update ${BACKUP_REFS}${name} ${commit}\n`);
  const running = new Set(lanes.map(({ id }) => `lanes/${id}`));
  const ended = [...kept.keys()].filter((name) => name.startsWith('lanes/') && !running.has(name));
  const input = [...moved, ...ended.map((name) => `delete ${BACKUP_REFS}${name}\n`)].join('');
  // The reflog keeps earlier backups, so the cycle after an accident does not overwrite the only good one.
  const update = ['update-ref', '--create-reflog', '-m', 'backup', '--stdin'];
  if (input) await repository.git(update, { input, env: await repository.identity() });
  return backups;
}

/** Its slashes are escaped, or a deleted `a` would be in the way of a new `a/b`. */
export function nameOfBranch(branch: string): string {
  return `heads/${branch.replaceAll('%', '%25').replaceAll('/', '%2F')}`;
}

export function nameOfWorktree(path: string, index: number): string {
  return `worktrees/${index === 0 ? 'main' : sha256(path).slice(0, 12)}`;
}

/** Where a new branch left what earlier cycles saw. The first cycle takes the branches as they are. */
async function forkPoint(repository: Repository, commit: CommitId, seen: CommitId[]): Promise<CommitId | 'nothing'> {
  if (seen.length === 0) return commit;
  return ((await repository.git(['merge-base', commit, ...seen], { allow: [1] })).text as CommitId) || 'nothing';
}
