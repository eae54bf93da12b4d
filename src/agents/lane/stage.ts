import { type Attributes, isAttributesFile, withAttributes } from '../../kernel/git/attributes.ts';
import type { BlobId, Repository, TreeId } from '../../kernel/git/repository.ts';
import { lfsIdIn, smudge, storeFiles, storeOne, type WorkingFile } from '../../kernel/git/stored.ts';
import {
  blobIdOf,
  editTree,
  type GitEntry,
  type Listing,
  listTree,
  type Mode,
  readListed,
  writeBlobs,
} from '../../kernel/git/trees.ts';
import type { Omission } from '../../rules/terms.ts';

export interface Changed extends WorkingFile {
  mode: Mode;
  /** Set where only the mode has changed. */
  id?: BlobId;
}

export interface LaneTree {
  tree: TreeId;
  omitted: Omission[];
}

/** `start` with these changes, as `git add` would store them. A file that cannot be stored so is left out, and named. */
export async function stage(
  repository: Repository,
  start: TreeId,
  changed: Changed[],
  removed: string[],
): Promise<LaneTree> {
  const before = await listTree(repository, start);
  const edits = new Map<string, GitEntry | undefined>(removed.map((path) => [path, undefined]));
  const omitted: Omission[] = [];
  const omit = (path: string, problem: string) => omitted.push({ path, why: 'unstorable', problem });
  const pathOfId = new Map([...before].map(([path, { id }]) => [id, path]));
  const twinOf = ({ content }: Changed) => pathOfId.get(blobIdOf(repository, content)) ?? [];

  const filters = await withAttributes(repository, before, async (attributes) => {
    const filters = await attributes.filtersOf(changed.flatMap((file) => [file.path, twinOf(file)].flat()));
    const [asTheyAre, toStore]: [Changed[], Changed[]] = [[], []];
    for (const file of changed) {
      const filter = filters.get(file.path);
      if (file.id) edits.set(file.path, { mode: file.mode, id: file.id });
      // A lane holds a filtered file in its stored form, so one that was only moved has been through the filter.
      else if (file.mode === 'link' || (filter && filter === filters.get(String(twinOf(file))))) asTheyAre.push(file);
      else if (filter && (await wasUnreadable(attributes, before, file, filter)))
        omit(file.path, `was edited in the form that the git filter "${filter}" stores, which would ruin it`);
      else toStore.push(file);
    }
    await writeBlobs(
      repository,
      asTheyAre.map(({ content }) => content),
    );
    for (const { path, mode, content } of asTheyAre) edits.set(path, { mode, id: blobIdOf(repository, content) });
    const stored = await storeFiles(attributes, start, toStore);
    for (const { path, mode } of toStore) {
      const { id, problem = '' } = stored.get(path) ?? {};
      if (id) edits.set(path, { mode, id });
      else omit(path, problem);
    }
    return filters;
  });

  const tree = await editTree(repository, start, edits);
  if ([...edits.keys()].some(isAttributesFile)) {
    const paths = changed.filter(({ mode }) => mode !== 'link').map(({ path }) => path);
    // These attributes are the agent's. They are read, and nothing is run by them.
    const wanted = await withAttributes(repository, await listTree(repository, tree), (own) => own.filtersOf(paths));
    for (const [path, filter] of wanted) {
      if (filter !== filters.get(path))
        omit(path, `gets the git filter "${filter}" from this change, which must land first`);
    }
  }
  return { tree, omitted };
}

/** Whether the agent had a cipher text or a pointer in the file's place. A pointer may be replaced by a whole file. */
async function wasUnreadable(attributes: Attributes, before: Listing, file: Changed, filter: string): Promise<boolean> {
  const [old] = await readListed(attributes.repository, before, [file.path]);
  if (!old?.size || old.mode === 'link') return false;
  const pointsTo = lfsIdIn(old.content);
  if (pointsTo) return file.content.includes(pointsTo);
  const again = await storeOne(attributes, old, filter);
  if (again.id !== old.id) return again.id !== undefined;
  const linesOf = (content: Buffer) => content.toString('latin1').match(/[^\r\n]+/g) ?? [];
  // A filter that fails must not keep the lane from being put away.
  const real = new Set(linesOf(await smudge(attributes, file.path, old.id, filter).catch(() => Buffer.alloc(0))));
  return !linesOf(old.content).some((line) => real.has(line));
}
