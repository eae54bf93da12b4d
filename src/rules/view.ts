import type { Repository, TreeId } from '../kernel/git/repository.ts';
import {
  type Change,
  diffTrees,
  type GitEntry,
  type Listing,
  listTree,
  readBlobs,
  readListed,
} from '../kernel/git/trees.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { PathTest } from '../util/globs.ts';
import type { Move } from './report.ts';

/** A change as each rule reads it. */
export interface ChangeView {
  repository: Repository;
  policy: Policy;
  before: Listing;
  after: Listing;
  changes: Change[];
  moved: Move[];
  isTest: PathTest;
  /** Either side of a change. Undefined for no file, a submodule, or a file that the size gate refuses. */
  content(entry: GitEntry | undefined): Buffer | undefined;
}

export function sizeLimit(policy: Policy): number {
  return policy.gates.max_file_mb * 2 ** 20;
}

/** A file that was over the limit already may still be changed or moved, though not doubled. */
export function isOversized(view: Pick<ChangeView, 'policy' | 'before' | 'after' | 'moved'>, path: string): boolean {
  const size = view.after.get(path)?.size ?? 0;
  const limit = sizeLimit(view.policy);
  if (size <= limit || view.moved.some(({ to }) => to === path)) return false;
  const oldSize = view.before.get(path)?.size ?? 0;
  return oldSize <= limit || size > 2 * oldSize;
}

export async function readChangeView(
  repository: Repository,
  policy: Policy,
  [start, candidate]: [TreeId, TreeId],
  { isTest, mayMove }: { isTest: PathTest; mayMove: PathTest },
): Promise<ChangeView> {
  const [before, after, changes] = await Promise.all([
    listTree(repository, start),
    listTree(repository, candidate),
    diffTrees(repository, start, candidate),
  ]);
  const moved = findMoves(
    changes.filter(({ path }) => mayMove(path)),
    isTest,
  );
  const known = { repository, policy, before, after, changes, moved, isTest };
  const entries = changes.flatMap((change) => [
    change.before,
    isOversized(known, change.path) ? undefined : change.after,
  ]);
  const contentOf = await readBlobs(
    repository,
    entries.map((entry) => (entry?.mode === 'submodule' ? undefined : entry?.id)),
  );
  return { ...known, content: (entry) => contentOf(entry?.id) };
}

function findMoves(changes: Change[], isTest: PathTest): Move[] {
  const gone = new Map<string, string[]>();
  const keyOf = (path: string, { id, mode }: GitEntry) => `${id} ${mode === 'link'} ${isTest(path)}`;
  for (const { path, before, after } of changes) {
    if (!before || after) continue;
    const paths = gone.get(keyOf(path, before)) ?? [];
    gone.set(keyOf(path, before), paths);
    paths.push(path);
  }
  return changes.flatMap(({ path, before, after }) => {
    const from = after && !before ? gone.get(keyOf(path, after))?.shift() : undefined;
    return from === undefined ? [] : [{ from, to: path }];
  });
}

/** The text of those of these files that the listing has. */
export async function readTexts(
  repository: Repository,
  listing: Listing,
  paths: string[],
): Promise<Map<string, string>> {
  const files = await readListed(repository, listing, paths);
  return new Map(files.map(({ path, content }) => [path, textOf(content)]));
}

/** Lenient, since what is judged need not be text at all. */
export function textOf(bytes: Buffer | undefined): string {
  return new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
}
