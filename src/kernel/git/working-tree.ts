import { copyFileSync, existsSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { withScratch } from '../scratch.ts';
import type { TreeId } from './repository.ts';
import { runGit } from './run.ts';

/** What `git add -A` would stage, staged in a copy of the index. */
export function workingTreeOf(worktree: string, { skipsUnreadable = false } = {}): Promise<TreeId> {
  return withScratch('index', async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    const index = (await runGit(worktree, ['rev-parse', '--path-format=absolute', '--git-path', 'index'])).text;
    if (existsSync(index)) {
      // Git rereads files that changed in the same moment as the index was written, and needs its time for that.
      const { atime, mtime } = statSync(index);
      copyFileSync(index, env.GIT_INDEX_FILE);
      utimesSync(env.GIT_INDEX_FILE, atime, mtime);
    }
    const add = ['-c', 'core.splitIndex=false', 'add', '--all', '--ignore-errors'];
    await runGit(worktree, add, { env, allow: skipsUnreadable ? [1] : [] });
    return (await runGit(worktree, ['write-tree'], { env })).text as TreeId;
  });
}
