import type { Repository } from '../../kernel/git/repository.ts';
import type { Listing } from '../../kernel/git/trees.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { type ChangeView, readTexts } from '../view.ts';

/** As many as Linux follows. */
const MAX_HOPS = 40;

/** Each symbolic link's target, by its path. */
export type Links = ReadonlyMap<string, string>;

export function readLinks(repository: Repository, listing: Listing): Promise<Links> {
  const paths = [...listing].flatMap(([path, { mode }]) => (mode === 'link' ? [path] : []));
  return readTexts(repository, listing, paths);
}

/** Where a path leads, step by step as the system would go. Undefined if it leaves the tree, enters .git or loops. */
export function follow(path: string, links: Links): string | undefined {
  const ahead = path.split('/').reverse();
  const behind: string[] = [];
  let hops = 0;
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name.toLowerCase() === '.git' || (name === '..' && behind.pop() === undefined)) return undefined;
    if (['', '.', '..'].includes(name)) continue;
    const target = links.get([...behind, name].join('/'));
    if (target === undefined) behind.push(name);
    else if (target.startsWith('/') || target.length > 4096 || ++hops > MAX_HOPS) return undefined;
    else ahead.push(...target.split('/').reverse());
  }
  return behind.join('/');
}

/** Every link is followed, since a new one can turn an old one outward. */
export async function findEscapingLinks({ repository, changes, before, after }: ChangeView): Promise<Reason[]> {
  if (!changes.some((change) => change.before?.mode === 'link' || change.after?.mode === 'link')) return [];
  const [old, links] = await Promise.all([readLinks(repository, before), readLinks(repository, after)]);
  return [...links]
    .filter(([path]) => follow(path, links) === undefined)
    .filter(([path, target]) => old.get(path) !== target || follow(path, old) !== undefined)
    .map(([path, target]) =>
      refusal('link-leaves-tree', `${path} is a link to ${target.slice(0, 200)}, which is not in the tree.`, {
        where: { file: path },
      }),
    );
}
