import { existsSync } from 'node:fs';
import type { CommitId, Repository } from './repository.ts';

export interface Worktree {
  path: string;
  branch?: string;
}

export async function worktreesOf(repository: Repository): Promise<Worktree[]> {
  const { text } = await repository.git(['worktree', 'list', '--porcelain']);
  return text
    .split('\n\n')
    .filter((block) => !/^bare$/m.test(block))
    .map((block) => ({
      path: /^worktree (.*)$/m.exec(block)?.[1] ?? '',
      branch: /^branch refs\/heads\/(.*)$/m.exec(block)?.[1],
    }))
    .filter(({ path }) => existsSync(path));
}

/** By their names less the prefix. */
export async function refsUnder(repository: Repository, prefix: string): Promise<Map<string, CommitId>> {
  const { text } = await repository.git(['for-each-ref', '--format=%(objectname) %(refname)', prefix]);
  const refs = text ? text.split('\n').map((line) => line.split(' ') as [CommitId, string]) : [];
  return new Map(refs.map(([commit, ref]) => [ref.slice(prefix.length), commit]));
}
