// Work that an agent left in its repository and not in its folder: worktrees, branches, a detached HEAD, stashes.

import { lstatSync, opendirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository, TreeId } from '../../kernel/git/repository.ts';
import { diffTrees, editTree } from '../../kernel/git/trees.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { DEFAULT_LIMITS, WORKDIR } from '../../sandbox/grant.ts';
import { runToEnd, type Sandbox } from '../../sandbox/sandbox.ts';
import { orElse } from '../../util/errors.ts';
import { isInside } from '../../util/files.ts';
import type { LaneTree } from './stage.ts';

const MAX_STRAYS = 16;
const OUT = '/strays';

/** Prints a line for each stray, the likeliest first: its folder, a tab and its name. */
const SCRIPT = String.raw`
git() { command git -c core.fsmonitor= -c core.hooksPath=/dev/null -c core.sparseCheckout=false -c core.splitIndex=false "$@"; }
n=0
take() {
  name=$1; shift
  [ $((n += 1)) -le ${MAX_STRAYS} ] && mkdir ${OUT}/$n || return
  for tree; do GIT_INDEX_FILE=/tmp/$n-$tree git --work-tree=${OUT}/$n read-tree --reset -u $tree || return; done
  printf '%s\t%s\n' ${OUT}/$n "$name"
}
git worktree list --porcelain | sed -n 's|^worktree \(${WORKDIR}/\(.*\)\)|\1${'\t'}the worktree \2|p'
head=$(git rev-parse -q --verify HEAD)
tips=$(
  git for-each-ref --format='%(objectname)' refs/heads
  git worktree list --porcelain | sed -n 's/^HEAD \(.*[^0].*\)/\1/p'
  git log -g --format=%gs HEAD | sed -n 's/^checkout: moving from \([0-9a-f]\{40,\}\) to .*/\1/p'
)
for commit in $(git rev-list --no-walk $(git merge-base --independent $head $tips)); do
  branch=$(git for-each-ref --count=1 --points-at $commit --format='the branch %(refname:short)' refs/heads)
  [ $commit = "$head" ] || take "${'$'}{branch:-a detached HEAD}" $commit
done
for stash in $(git log -g --format=%H refs/stash --); do take 'a stash' $stash $(git rev-parse -q --verify $stash^3); done
`;

export interface Stray extends LaneTree {
  name: string;
}

export type LaneWork = { taken: LaneTree; aside: Stray[] };

/** Every commit, switch, stash and worktree leaves one of these, and a new lane has neither. */
export function usedGit(work: string): boolean {
  const statOf = (path: string) => lstatSync(join(work, path), { throwIfNoEntry: false });
  return orElse(
    () => Boolean(statOf('.git')?.isDirectory() && (statOf('.git/logs') ?? statOf('.git/worktrees'))),
    false,
  );
}

/** Only for a dead lane. Git opens the lane's repository inside a sandbox, and nothing but files comes out. */
export function findStrays(
  sandbox: Sandbox,
  work: string,
  read: (folder: string) => Promise<LaneTree>,
): Promise<Stray[]> {
  return withScratch('strays', async (out) => {
    const { stdout } = await runToEnd(sandbox, ['sh', '-c', SCRIPT], {
      mounts: [
        { access: 'read', source: work, target: WORKDIR },
        { access: 'write', source: out, target: OUT },
      ],
      cwd: WORKDIR,
      env: { GIT_DIR: `${WORKDIR}/.git` },
      programs: ['git'],
      limits: DEFAULT_LIMITS,
    });
    const strays: Stray[] = [];
    for (const line of stdout.split('\n').slice(0, 2 * MAX_STRAYS)) {
      const [, mount, path, name] = new RegExp(`^(${WORKDIR}|${OUT})/([^\t]+)\t(.+)$`).exec(line) ?? [];
      const folder = path && realFolder(realpathSync(mount === OUT ? out : work), path);
      if (folder && name) strays.push({ ...(await read(folder)), name: name.slice(0, 100) });
    }
    return strays;
  });
}

/** The agent's repository chose the name, so it may lead through a link, or out of the root. */
function realFolder(root: string, path: string): string | undefined {
  const folder = join(root, path);
  try {
    if (!isInside(folder, root) || realpathSync(folder) !== folder) return undefined;
    opendirSync(folder).closeSync();
    return folder;
  } catch {
    return undefined;
  }
}

/** The folder is the agent's answer. Where it holds no work, the first stray is. The others are set aside. */
export async function chooseWork(
  repository: Repository,
  start: TreeId,
  folder: LaneTree,
  strays: Stray[],
): Promise<LaneWork> {
  const fresh = strays.filter(
    ({ tree, omitted }, index) =>
      (tree !== start || omitted.length > 0) && strays.findIndex((other) => other.tree === tree) === index,
  );
  const others = (taken: LaneTree) => fresh.filter(({ tree }) => tree !== taken.tree && tree !== start);
  const [first] = fresh;
  const changes = first ? await diffTrees(repository, start, folder.tree) : [];
  // An agent that makes a worktree often has git ignore it first.
  if (!first || changes.some(({ path }) => path !== '.gitignore')) return { taken: folder, aside: others(folder) };
  const theirs = new Set((await diffTrees(repository, start, first.tree)).map(({ path }) => path));
  const kept = changes.filter(({ path }) => !theirs.has(path));
  const tree = await editTree(
    repository,
    first.tree,
    kept.map(({ path, after }) => [path, after]),
  );
  return { taken: { tree, omitted: [...folder.omitted, ...first.omitted] }, aside: others(first) };
}
