import { basename, dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { readIfPresent } from '../../kernel/files.ts';
import type { Repository } from '../../kernel/git/repository.ts';
import { type Listing, readListed } from '../../kernel/git/trees.ts';

// What tools leave behind, and people often ignore only in their own global settings.
const ALWAYS = ['node_modules/', '__pycache__/', '*.pyc', '.pytest_cache/', '.DS_Store'];

/** A folder's path ends with a slash. */
export type IsIgnored = (path: string) => boolean;

/** The rules as the starting tree has them, so that a lane cannot hide a file by ignoring it. */
export async function ignoreRulesOf(repository: Repository, start: Listing): Promise<IsIgnored> {
  const paths = [...start].flatMap(([path, { mode }]) =>
    basename(path) === '.gitignore' && mode !== 'link' ? path : [],
  );
  const files = await readListed(repository, start, paths);
  const rulesIn = (text: Buffer | undefined) =>
    ignore({ ignorecase: false, allowRelativePaths: true }).add(new TextDecoder().decode(text));
  const byFolder = new Map<string, Ignore>(files.map(({ path, content }) => [dirname(path), rulesIn(content)]));
  const fallback = rulesIn(readIfPresent(join(repository.gitDir, 'info/exclude'))).add(ALWAYS);

  return (path) => {
    // The nearest file with a rule for the path decides.
    for (let folder = path; folder !== '.'; ) {
      folder = dirname(folder);
      const result = byFolder.get(folder)?.test(folder === '.' ? path : path.slice(folder.length + 1));
      if (result?.ignored || result?.unignored) return result.ignored;
    }
    return fallback.ignores(path);
  };
}
