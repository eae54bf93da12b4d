import { posix } from 'node:path';
import type { CommitId, Repository, TreeId } from '../../kernel/git/repository.ts';
import { type Listing, listTree, readListed } from '../../kernel/git/trees.ts';
import { CLUTTER } from '../../kernel/tree.ts';
import { parseWiring, type WiredNode, type Wiring } from '../formats/wiring.ts';
import { WIRING_FILE } from '../names.ts';
import { type ModuleReason, reasonOf } from '../reason.ts';
import { MAX_FOLDER_BYTES, notAFile, type RawFile, type ReadFolder, tooLarge } from './folder.ts';
import { heldoutFoldersOf, type ModuleSources, readSources } from './sources.ts';

/** A git tree, read as the folders of its workspaces. Each method takes a workspace's path in the tree. */
export class Revision {
  private constructor(
    private readonly repository: Repository,
    private readonly entries: Listing,
  ) {}

  static async open(repository: Repository, tree: TreeId | CommitId): Promise<Revision> {
    return new Revision(repository, await listTree(repository, tree));
  }

  /** The root's path is empty. */
  workspaces(): string[] {
    const wirings = [...this.entries.keys()].filter((path) => posix.basename(path) === WIRING_FILE);
    return wirings.map((path) => path.slice(0, -WIRING_FILE.length).replace(/\/$/, ''));
  }

  async file(workspace: string, name: string): Promise<Buffer | undefined> {
    return (await readListed(this.repository, this.entries, [posix.join(workspace, name)]))[0]?.content;
  }

  /** With no file, or one that cannot be read, nothing is wired. */
  async wiring(workspace: string): Promise<Wiring & { faults: ModuleReason[] }> {
    const bytes = await this.file(workspace, WIRING_FILE);
    try {
      return { ...parseWiring(bytes ?? Buffer.alloc(0)), faults: [] };
    } catch (error) {
      return { nodes: [], edges: [], faults: [reasonOf(error)] };
    }
  }

  async sources(workspace: string, node: WiredNode): Promise<ModuleSources | { faults: ModuleReason[] }> {
    const readers = new Map<string, ReadFolder>();
    for (const folder of foldersOf(node)) readers.set(folder, await this.#load(posix.join(workspace, folder)));
    return readSources(node, (folder) => readers.get(folder)?.(folder));
  }

  /** What is wrong with a folder is thrown when it is read, as it is on disk. */
  async #load(folder: string): Promise<ReadFolder> {
    const inside = [...this.entries].filter(([path]) => path.startsWith(`${folder}/`));
    const namesIn = (path: string) => path.slice(folder.length).split('/');
    const kept = inside.filter(([path]) => !namesIn(path).some((name) => CLUTTER.has(name)));
    const odd = kept.find(([, { mode }]) => mode === 'link' || mode === 'submodule');
    const isHuge = kept.reduce((sum, [, { size }]) => sum + size, 0) > MAX_FOLDER_BYTES;
    const read = await readListed(this.repository, this.entries, odd || isHuge ? [] : kept.map(([path]) => path));
    const files = read.map(({ path, mode, content }): [string, RawFile] => [
      path.slice(folder.length + 1),
      { bytes: content, executable: mode === 'executable' },
    ]);
    return () => {
      if (odd) throw notAFile(odd[0]);
      if (isHuge) throw tooLarge(folder);
      return files.length > 0 ? new Map(files) : undefined;
    };
  }
}

/** Every folder that can hold a part of a module. */
export function foldersOf(node: WiredNode): string[] {
  return [node.folder, ...heldoutFoldersOf(node)];
}
