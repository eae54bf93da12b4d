import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { chmod, chown, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ignoring } from '../util/errors.ts';
import type { Storage } from './s3.ts';

/** Machines may write as different users. Whoever may write the folder may use all in it, whatever the umask, and nobody else. */
export function folderStorage(root: string): Storage {
  const { mode, gid } = statSync(root);
  const writers = 0o700 | (mode & 0o020 ? 0o070 : 0) | (mode & 0o002 ? 0o007 : 0);
  // Some shares have one owner and mode for all files, and refuse any other.
  const share = async (path: string, bits: number) => {
    await chown(path, -1, gid).catch(() => {});
    await chmod(path, bits).catch(() => {});
  };
  const makeFolder = async (key: string): Promise<void> => {
    if (key === '.') return;
    await makeFolder(dirname(key));
    const path = join(root, key);
    await mkdir(path, writers).then(() => share(path, writers), ignoring('EEXIST'));
  };
  return {
    read: (key) => readFile(join(root, key)).catch(ignoring('ENOENT')),
    async write(key, content) {
      await makeFolder(dirname(key));
      const temporary = join(root, `${key}.${randomUUID()}.tmp`);
      try {
        await writeFile(temporary, content, { mode: 0o600 });
        await share(temporary, writers & 0o666);
        await rename(temporary, join(root, key));
      } catch (error) {
        await rm(temporary, { force: true });
        throw error;
      }
    },
  };
}
