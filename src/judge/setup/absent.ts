import { lfsIdIn } from '../../kernel/git/stored.ts';
import { errorReason, type Reason } from '../../kernel/reason.ts';
import { matchGlobs } from '../../util/globs.ts';
import type { Checker } from '../run/checker.ts';

const MAX_POINTER_BYTES = 1024;
const WAY_OUT = 'If the checks can do without it, name it in [setup] absent.';

/** A sandbox gets a tree's own blobs, so a submodule is an empty folder there and a Git LFS file is its pointer. */
export async function findAbsent(checker: Checker): Promise<Reason[]> {
  const excused = matchGlobs(checker.policy.setup.absent);
  const listing = [...(await checker.list(checker.tree))];
  const pathsWhere = (holds: (entry: { mode: string; size: number }) => boolean) =>
    listing.filter(([path, entry]) => holds(entry) && !excused(path)).map(([path]) => path);
  const read = (paths: string[]) => checker.read({ git: checker.tree }, paths);

  const attributes = await read(listing.map(([path]) => path).filter((path) => /(^|\/)\.gitattributes$/.test(path)));
  const usesLfs = [...attributes.values()].some((text) => text.includes('filter=lfs'));
  const small = await read(usesLfs ? pathsWhere(({ size }) => size <= MAX_POINTER_BYTES) : []);
  const pointers = [...small].filter(([, text]) => lfsIdIn(Buffer.from(text))).map(([path]) => path);
  return [
    ...about(
      'submodule',
      pathsWhere(({ mode }) => mode === 'submodule'),
      'is a submodule, which Assay does not check out',
    ),
    ...about('git-lfs', pointers, 'is kept in Git LFS, which Assay does not fetch'),
  ];
}

function about(code: string, [file, ...others]: string[], what: string): Reason[] {
  if (!file) return [];
  const detail = others.length > 0 ? `${WAY_OUT} The same holds for:\n${others.slice(0, 20).join('\n')}` : WAY_OUT;
  return [errorReason(code, `${file} ${what}.`, { where: { file }, detail })];
}
