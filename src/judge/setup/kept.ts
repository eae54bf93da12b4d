import { existsSync, mkdirSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../kernel/digest.ts';
import type { TreeId } from '../../kernel/git/repository.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { withLock } from '../../util/locks.ts';
import type { Base } from '../run/base.ts';
import { joinTraces, seenThrough, type Trace } from './trace.ts';
import { versionLines } from './version-file.ts';

const MOST_TRACES = 8;

/**
 * The folder that `make` fills from this tree. It is made only where none is kept that has the same `inputs`, and
 * that came from the same files. `make` says which files it read.
 */
export async function keptFor(
  base: Base,
  tree: TreeId,
  inputs: object,
  make: (folder: string) => Promise<Trace>,
): Promise<string> {
  const { cache, signal } = base.context;
  const [key, listing] = [digestOf(inputs), await base.list(tree)];
  const traces = () => cache.memo.get<Trace[]>({ traces: key }) ?? [];
  const folderFor = async (trace = joinTraces()) => {
    const versions = await versionLines(base, tree, trace.versioned ?? []);
    return join(cache.installs, digestOf([key, seenThrough(trace, listing, base.isTest), ...versions]));
  };
  const find = async () => (await Promise.all(traces().map((trace) => folderFor(trace)))).find(existsSync);
  const makeIn = async (scratch: string) => {
    const filled = join(scratch, 'kept');
    // No other account may reach what is kept, which could be a setuid program.
    mkdirSync(filled, { mode: 0o700 });
    const read = await make(filled);
    const known = traces();
    const trace = joinTraces(...known, read);
    // The first is most often the base's, which most changes leave as it is.
    const all = [...known.filter((old) => !isDeepStrictEqual(old, trace)), trace];
    cache.memo.set({ traces: key }, all.length > MOST_TRACES ? all.filter((_, index) => index !== 1) : all);
    const made = await folderFor(trace);
    if (!existsSync(made)) renameSync(filled, made);
    return made;
  };
  const once = async () => (await find()) ?? withScratch('kept', makeIn);
  const found = await find();
  const folder = found ?? (await withLock(`${await folderFor(traces().at(-1))}.lock`, once, signal));
  // Tells garbage collection that it is in use.
  utimesSync(folder, new Date(), new Date());
  if (!found) await cache.trimInstalls(base.policy.limits);
  return folder;
}
