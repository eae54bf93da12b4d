import { closeSync, constants, fstatSync, openSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Reads a plain file of at most `limit` bytes from a folder that an agent could write, or gives undefined.
 * It follows no link and waits on no pipe, even while the agent is still moving things about.
 */
export function readSafely(realRoot: string, path: string, limit: number): Buffer | undefined {
  const full = join(realRoot, path);
  let fd: number | undefined;
  try {
    fd = openSync(full, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const opened = process.platform === 'linux' ? readlinkSync(`/proc/self/fd/${fd}`) : realpathSync(full);
    const stat = fstatSync(fd);
    return opened === full && stat.isFile() && stat.size <= limit ? readFileSync(fd) : undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
