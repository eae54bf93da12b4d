import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../kernel/git/repository.ts';
import { splitRecords } from '../../kernel/git/run.ts';
import type { ProjectFiles } from '../../languages/shared/setup-plan.ts';
import { decodeText } from '../../util/files.ts';
import { literalGlob, matchGlobs } from '../../util/globs.ts';

/** Lock files are read too. */
const LARGEST_FILE = 32 * 2 ** 20;
/** Enough to learn a repository's habits. */
const FILES_SEARCHED = 2000;
const INSTALLED = /(^|\/)(node_modules|site-packages)\//;

export async function readProjectFiles(repository: Repository): Promise<ProjectFiles> {
  const listed = splitRecords(await repository.git(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  return filesOf(repository.root, new Set(listed.filter((path) => !INSTALLED.test(path))));
}

/** Without those that the user has not added to git, which may hold secrets. Before the first commit, all will be. */
export async function trackedOnly(repository: Repository, files: ProjectFiles): Promise<ProjectFiles> {
  const tracked = splitRecords(await repository.git(['ls-files', '-z', '--cached']));
  return tracked.length > 0 ? filesOf(files.root, new Set(tracked.filter(files.has))) : files;
}

/** One folder's files, as if it were the root. */
export function within(files: ProjectFiles, folder: string): ProjectFiles {
  if (folder === '.') return files;
  const paths = files.find(literalGlob(folder)).map((path) => path.slice(folder.length + 1));
  return filesOf(join(files.root, folder), new Set(paths));
}

function filesOf(root: string, paths: Set<string>): ProjectFiles {
  const find = (...globs: string[]) => [...paths].filter(matchGlobs(globs)).sort();
  const bytesOf = (path: string) => {
    const file = join(root, path);
    const stat = paths.has(path) ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
    return stat?.isFile() && stat.size <= LARGEST_FILE ? readFileSync(file) : Buffer.alloc(0);
  };
  return {
    root,
    has: (path) => paths.has(path),
    find,
    read: (path) => decodeText(bytesOf(path), path),
    mentions: (pattern, ...globs) =>
      find(...globs)
        .slice(0, FILES_SEARCHED)
        .some((path) => pattern.test(bytesOf(path).toString())),
  };
}
