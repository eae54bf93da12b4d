// An engine takes no seccomp rule beside its own, so a setuid or setgid bit can only be taken off afterwards.
import { chmodSync, lstatSync, readdirSync } from 'node:fs';
import { errorCode } from '../../util/errors.ts';
import { CLOCK_SLACK_MS } from '../disk.ts';
import { outermost } from '../hidden-folders.ts';

const SET_ID = 0o6000;
const OWNER_LISTS = 0o500;

/** Call before a sandbox starts, and what it returns once that is gone. Files that it did not touch keep their modes. */
export function clearingSetId(folders: string[]): () => void {
  const since = Date.now() - CLOCK_SLACK_MS;
  return () => {
    // A name need not be text.
    const paths = outermost(folders).map((folder) => Buffer.from(folder));
    for (let path = paths.pop(); path; path = paths.pop()) {
      try {
        const stat = lstatSync(path);
        const isTouched = stat.ctimeMs >= since;
        if (isTouched && stat.isFile() && stat.mode & SET_ID) chmodSync(path, stat.mode & 0o1777);
        if (!stat.isDirectory()) continue;
        // A folder that its owner cannot list could hide one.
        if (isTouched && ~stat.mode & OWNER_LISTS) chmodSync(path, stat.mode | OWNER_LISTS);
        for (const name of readdirSync(path, 'buffer')) paths.push(Buffer.concat([path, Buffer.from('/'), name]));
      } catch (error) {
        // It is gone, or another account's.
        if (!/^(ENOENT|EACCES|EPERM)$/.test(errorCode(error) ?? '')) throw error;
      }
    }
  };
}
