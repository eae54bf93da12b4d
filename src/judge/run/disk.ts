// A full disk is the machine's fault. Code can print ENOSPC as it likes, so only the file system is asked.

import { statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withScratch } from '../../kernel/scratch.ts';
import type { Grant } from '../../sandbox/grant.ts';
import { type Finished, runToEnd, succeeded } from '../../sandbox/sandbox.ts';
import { diskFull } from '../../util/errors.ts';
import type { JudgeContext } from '../verdict.ts';

const LEAST_BYTES = 2 ** 20;
const LEAST_FILES = 16;
const LOOK_EVERY_MS = 20;

/** Runs a command to its end. Rejects if the disk was full meanwhile, since neither a pass nor a failure then counts. */
export function runWithRoom(
  { sandbox, signal, hide = String }: Pick<JudgeContext, 'sandbox' | 'signal' | 'hide'>,
  command: string[],
  grant: Grant,
): Promise<Finished> {
  return withScratch('room', async (folder) => {
    let wasFull = false;
    // A test that fails often removes what it wrote, so one look at the end would be too late.
    const timer = setInterval(() => (wasFull ||= isFull(folder)), LOOK_EVERY_MS);
    const { ending, stdout, stderr } = await runToEnd(sandbox, command, grant, { signal }).finally(() =>
      clearInterval(timer),
    );
    const finished = { ending, stdout: hide(stdout), stderr: hide(stderr) };
    // What goes past the sandbox's own limit has itself to blame.
    if (ending.kind === 'over-limit' && ending.limit === 'disk') return finished;
    if (wasFull || isFull(folder)) throw diskFull(undefined);
    // A spent quota shows only to a write.
    if (!succeeded(ending)) writeFileSync(join(folder, 'probe'), Buffer.alloc(2 ** 16));
    return finished;
  });
}

function isFull(folder: string): boolean {
  try {
    const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
    // A file system that keeps no count gives a total of 0.
    return (blocks > 0 && bavail * bsize < LEAST_BYTES) || (files > 0 && ffree < LEAST_FILES);
  } catch {
    return false;
  }
}
