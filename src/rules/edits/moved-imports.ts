// An import by a relative path leads elsewhere once its file moves.
import { posix } from 'node:path';
import type { Listing } from '../../kernel/git/trees.ts';
import { anyOf } from '../../languages/languages.ts';
import { flatten, type Item } from '../../languages/shared/item.ts';
import type { Move } from '../report.ts';
import type { Edit } from './compare.ts';

const MODULE = anyOf(({ loading }) => loading?.moduleEnding);

function targetOf(item: Item | undefined, file: string): string | undefined {
  const [path = ''] = item?.kind === 'import' ? (item.origin?.split(' ') ?? []) : [];
  return /^\.\.?(\/|$)/.test(path) ? posix.join(posix.dirname(file), path, '.') : undefined;
}

/** An import that names the same thing from the new folder. */
export function isRespelt({ before, after }: Pick<Edit, 'before' | 'after'>, { from, to }: Move): boolean {
  const [old, now] = [before, after].map((item) => item?.origin?.split(' ')[1]);
  return old === now && targetOf(before, from) !== undefined && targetOf(before, from) === targetOf(after, to);
}

const stem = (path: string) => `./${path}`.replace(MODULE, '');

/** What an import can lead to. */
export function modulesIn(tree: Listing): Set<string> {
  return new Set([...tree.keys()].map(stem));
}

/** An import that was left as it was, and so no longer leads to a file that is still there. */
export function strayImport(old: Item[], now: Item[], { from, to }: Move, modules: Set<string>): Item | undefined {
  const keys = new Set(flatten(now).map(({ key }) => key));
  return flatten(old).find((item) => {
    const target = keys.has(item.key) && targetOf(item, from);
    if (!target || target === targetOf(item, to)) return false;
    return target === '.' || modules.has(stem(target));
  });
}
