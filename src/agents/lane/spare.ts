// Writing every file is most of a large lane's start. So while one agent works, the next lane's files are written.
// No sandbox has seen a spare, and git still holds each of its files against the tree that the lane is to have.

import { existsSync, mkdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { digestOf } from '../../kernel/digest.ts';
import { isAttributesFile } from '../../kernel/git/attributes.ts';
import { checkOutAlone } from '../../kernel/git/checkout.ts';
import type { Repository, TreeId } from '../../kernel/git/repository.ts';
import { listTree } from '../../kernel/git/trees.ts';
import { homePath } from '../../kernel/home.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { CACHE_DAYS, entriesOf, isOlder } from '../../util/ages.ts';
import { sum } from '../../util/collections.ts';
import { orElse } from '../../util/errors.ts';

const LEAST_FILES = 2000;
const MOST_BYTES = 2 ** 30;
/** Git reads a file again unless its index is younger, counted in whole seconds. */
const INDEX_LEAD_MS = 2000;

/** For the agent's sandbox, which is starting. */
const HEAD_START_MS = 250;

const underWay = new Set<string>();

export interface Spare {
  /** Moves it into the place of this empty folder, if there is one to take. */
  take(folder: string): void;
  /** Writes the next. Without one, a lane only starts more slowly, so this never rejects. */
  renew(): Promise<void>;
}

/** Undefined where the tree is too small to gain by one, or too large to keep. */
export async function spareFor(project: string, repository: Repository, tree: TreeId): Promise<Spare | undefined> {
  const entries = [...(await listTree(repository, tree))];
  if (entries.length < LEAST_FILES || sum(entries.map(([, { size }]) => size)) > MOST_BYTES) return undefined;
  const own = homePath('cache', 'spares', project);
  // Git would not write a file again only because its attributes have changed.
  const place = join(own, digestOf(entries.filter(([path]) => isAttributesFile(path))));
  const write = async (scratch: string) => {
    const folder = join(scratch, 'tree');
    mkdirSync(folder);
    await checkOutAlone(repository, tree, folder);
    // To another lane, its objects would be history.
    rmSync(join(folder, '.git/objects'), { recursive: true });
    const soon = new Date(Date.now() + INDEX_LEAD_MS);
    utimesSync(join(folder, '.git/index'), soon, soon);
    mkdirSync(own, { recursive: true, mode: 0o700 });
    for (const [index, old] of entriesOf(own).entries()) renameSync(old, join(scratch, `${index}`));
    renameSync(folder, place);
  };
  return {
    take: (folder) => void orElse(() => renameSync(place, folder)),
    async renew() {
      if (underWay.has(own) || existsSync(place)) return;
      underWay.add(own);
      await sleep(HEAD_START_MS);
      await withScratch('spare', write).catch(() => {});
      underWay.delete(own);
    },
  };
}

/** Those of every project. Each is moved away first, so that no lane takes half of one. */
export async function removeOldSpares(): Promise<number> {
  const old = entriesOf(homePath('cache', 'spares')).filter((own) => isOlder(own, CACHE_DAYS));
  for (const own of old) await withScratch('spare', async (scratch) => orElse(() => renameSync(own, scratch)));
  return old.length;
}
