// Git's tree objects, one for each folder. Only those that differ are read, so the cost follows the change.
// Names are held as latin1, one character for each byte: decoded, one that is not UTF-8 would name nothing.

import { AssayError } from '../../util/errors.ts';
import { objectIdOf, writeObjects } from './objects.ts';
import type { Repository, TreeId } from './repository.ts';

const FOLDER = '40000';
/** Git's own limit. */
const MOST_DEPTH = 4096;

export interface RawEntry {
  mode: string;
  id: string;
}

export type RawEdit = [path: string, entry: RawEntry | undefined];
export type RawChange = { path: string; before?: RawEntry; after?: RawEntry };

/** A subfolder's name ends with a slash, which is how git sorts it. */
type Folder = Map<string, RawEntry>;

async function readFolder(repository: Repository, id: string | undefined): Promise<Folder> {
  const folder: Folder = new Map();
  if (!id) return folder;
  const [found] = await repository.readObjects([id]);
  if (found?.type !== 'tree') throw new AssayError('git-failed', `The repository has lost the object ${id}.`);
  const { content } = found;
  for (let at = 0; at < content.length; ) {
    const [space, end] = [content.indexOf(32, at), content.indexOf(0, at)];
    const next = end + 1 + found.id.length / 2;
    const mode = canonical(Number.parseInt(content.toString('latin1', at, space), 8));
    const bare = content.toString('latin1', space + 1, end);
    const name = mode === FOLDER ? `${bare}/` : bare;
    // Git's commands read a folder that names a file twice in different ways, so one could be judged and the other land.
    if (space < 0 || end < space || next > content.length || !/^[^/]+$/.test(bare) || folder.has(name))
      throw new AssayError('git-failed', `The object ${id} is damaged.`);
    folder.set(name, { mode, id: content.toString('hex', end + 1, next) });
    at = next;
  }
  return folder;
}

/** Old trees hold other spellings, such as 100664. */
function canonical(mode: number): string {
  const kind = (mode & 0o170000).toString(8);
  if (kind === '100000') return mode & 0o100 ? '100755' : '100644';
  return kind === FOLDER || kind === '120000' ? kind : '160000';
}

/** The files that differ, in git's order. */
export async function diffFolders(
  repository: Repository,
  from: string | undefined,
  to: string | undefined,
  prefix = '',
): Promise<RawChange[]> {
  if (prefix.split('/').length > MOST_DEPTH) throw new AssayError('git-failed', 'Folders are nested too deeply.');
  const [old, now] = await Promise.all([readFolder(repository, from), readFolder(repository, to)]);
  const differs = (name: string) =>
    old.get(name)?.id !== now.get(name)?.id || old.get(name)?.mode !== now.get(name)?.mode;
  const names = [...new Set([...old.keys(), ...now.keys()])].filter(differs).sort();
  const changes = names.map((name) => {
    const [path, before, after] = [prefix + name, old.get(name), now.get(name)];
    return (before ?? after)?.mode === FOLDER
      ? diffFolders(repository, before?.id, after?.id, path)
      : { path, before, after };
  });
  return (await Promise.all(changes)).flat();
}

/** A file takes the place of a folder of its name, and a folder that of a file. A folder that is left empty goes. */
export async function editFolders(repository: Repository, root: TreeId, edits: RawEdit[]): Promise<TreeId> {
  const made: Buffer[] = [];
  const store = (folder: Folder) => {
    const entries = [...folder].sort(([a], [b]) => (a < b ? -1 : 1));
    const parts = entries.flatMap(([name, { mode, id }]) => [
      Buffer.from(`${mode} ${mode === FOLDER ? name.slice(0, -1) : name}\0`, 'latin1'),
      Buffer.from(id, 'hex'),
    ]);
    made.push(Buffer.concat(parts));
    return objectIdOf(repository, 'tree', made.at(-1) as Buffer);
  };
  const edit = async (id: string | undefined, own: RawEdit[]): Promise<Folder> => {
    const folder = await readFolder(repository, id);
    const below = new Map<string, RawEdit[]>();
    for (const [path, entry] of own) {
      const name = path.slice(0, path.indexOf('/') + 1) || path;
      if (name !== path) {
        if (!below.has(name)) below.set(name, []);
        below.get(name)?.push([path.slice(name.length), entry]);
        if (entry) folder.delete(name.slice(0, -1));
      } else if (entry) {
        folder.set(name, entry).delete(`${name}/`);
        below.delete(`${name}/`);
      } else if (!name.endsWith('/')) folder.delete(name);
    }
    const editing = [...below].map(async ([name, inner]) => {
      const edited = await edit(folder.get(name)?.id, inner);
      if (edited.size > 0) folder.set(name, { mode: FOLDER, id: store(edited) });
      else folder.delete(name);
    });
    await Promise.all(editing);
    return folder;
  };
  const tree = store(await edit(await repository.treeOf(root), edits)) as TreeId;
  if (tree !== root) await writeObjects(repository, 'tree', made);
  return tree;
}
