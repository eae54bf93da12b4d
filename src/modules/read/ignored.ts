import { splitRecords } from '../../kernel/git/run.ts';
import type { Workspace } from '../workspace.ts';

/** What git ignores, from the workspace's root. A folder that is ignored whole stands for all that it holds. */
export async function ignoredPaths({ project, path }: Workspace): Promise<Set<string>> {
  if (!project.repository) return new Set();
  const ask = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const prefix = path && `${path}/`;
  const paths = splitRecords(await project.repository.git(ask)).filter((found) => found.startsWith(prefix));
  return new Set(paths.map((found) => found.slice(prefix.length).replace(/\/$/, '')));
}
