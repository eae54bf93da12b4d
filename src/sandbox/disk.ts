// No quota can be set without privileges, so what a sandbox has written is counted.

import { lstatSync, readdirSync, realpathSync, type Stats, statfsSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { sum } from '../util/collections.ts';
import { errorCode, orElse } from '../util/errors.ts';
import { poll } from '../util/timers.ts';
import { outermost } from './hidden-folders.ts';
import type { Bind, Overlay } from './mounts.ts';
import type { Launched } from './supervise.ts';

/** Another program's deleting can hide a sandbox's writing from the free space, so it is also counted now and then. */
const LEAST_REST_MS = 5000;
const REST_PER_COUNT = 50;
const ENTRIES_PER_TURN = 500;
/** An empty file takes an inode, and a disk can run out of those. */
const ENTRY_BYTES = 4096;
/** File times come from a coarser clock than this process's. */
export const CLOCK_SLACK_MS = 20;

export interface DiskUse {
  bytes: number;
  /** May not be the sandbox's doing, such as the bulk of an old file. It counts as far as the disk has really filled. */
  doubtful: number;
}

/** Finds the deleted files that a sandbox still holds. `likely`: the disk has filled by more than the limit. */
export type DeletedFiles = (likely: boolean) => DiskUse | Promise<DiskUse>;

export const NOTHING_WRITTEN: DiskUse = { bytes: 0, doubtful: 0 };

/** Make it just before the sandbox starts. Until free space falls by as much as the limit, it costs a statfs a poll. */
export class DiskLimit {
  readonly #limit: number;
  readonly #places: string[];
  /** One place on each file system. */
  readonly #disks: string[];
  readonly #since = Date.now() - CLOCK_SLACK_MS;
  readonly #freeAtStart: number;
  #free: number;
  /** The last count, and every fall in free space since. */
  #mostWritten = 0;
  #nextCount = performance.now() + LEAST_REST_MS;
  #ended = false;

  constructor(mounts: (Bind | Overlay)[], diskMb: number) {
    this.#limit = diskMb * 2 ** 20;
    this.#places = outermost([...new Set(mounts.flatMap(writtenTo))]);
    this.#disks = [...new Map(this.#places.map((place) => [statSync(place).dev, place])).values()];
    this.#free = this.#freeAtStart = freeBytes(this.#disks);
  }

  /** The same sandbox, ended as over its limit once it has written too much, also if it exits between two polls. */
  enforce(launched: Launched, deleted: DeletedFiles): Launched {
    let isOver = false;
    let polling: Promise<void> | undefined;
    const look = async () => {
      const isDue = this.#mayBeOver() || performance.now() > this.#nextCount;
      isOver ||= await (isDue && this.#isOver(deleted));
      if (isOver) launched.kill();
      else polling = undefined;
    };
    const stopPolling = poll(() => {
      polling ??= look();
    });
    const gone = launched.gone
      .finally(() => {
        stopPolling();
        this.#ended = true;
        return polling;
      })
      .then(async (ending) => {
        isOver ||= this.#mayBeOver() && (await this.#isOver(deleted));
        return isOver ? ({ kind: 'over-limit', limit: 'disk' } as const) : ending;
      });
    return { ...launched, gone };
  }

  #mayBeOver(): boolean {
    const free = freeBytes(this.#disks);
    this.#mostWritten += Math.max(0, this.#free - free);
    this.#free = free;
    return this.#mostWritten > this.#limit;
  }

  async #isOver(deleted: DeletedFiles): Promise<boolean> {
    const [started, filled] = [performance.now(), Math.max(0, this.#freeAtStart - this.#free)];
    const found = await this.#countFiles();
    const held = this.#ended || found.bytes > this.#limit ? NOTHING_WRITTEN : await deleted(filled > this.#limit);
    this.#mostWritten = found.bytes + held.bytes + Math.min(found.doubtful + held.doubtful, filled);
    this.#nextCount = performance.now() + Math.max(LEAST_REST_MS, REST_PER_COUNT * (performance.now() - started));
    return this.#mostWritten > this.#limit;
  }

  /** Goes by the times of birth and change, which no program can set, and so needs no count before the start. */
  async #countFiles(): Promise<DiskUse> {
    const written = { ...NOTHING_WRITTEN };
    const [paths, linked] = [this.#places.map((place) => Buffer.from(place)), new Set<string>()];
    const add = ({ dev, ino, nlink, blocks, ctimeMs, birthtimeMs }: Stats) => {
      if (ctimeMs < this.#since || linked.has(`${dev}:${ino}`)) return;
      if (nlink > 1) linked.add(`${dev}:${ino}`);
      written[birthtimeMs >= this.#since ? 'bytes' : 'doubtful'] += Math.max(ENTRY_BYTES, blocks * 512);
    };
    for (let count = 1, path = paths.pop(); path && written.bytes <= this.#limit; count++, path = paths.pop()) {
      try {
        const stat = lstatSync(path);
        add(stat);
        // A name need not be text.
        for (const name of stat.isDirectory() ? readdirSync(path, 'buffer') : []) {
          paths.push(Buffer.concat([path, Buffer.from('/'), name]));
        }
      } catch (error) {
        // A folder that is locked, or nested too deep, could hold anything.
        if (errorCode(error) !== 'ENOENT') written.doubtful = Infinity;
      }
      if (count % ENTRIES_PER_TURN > 0) continue;
      await nextTurn();
      if (this.#ended && this.#mostWritten <= this.#limit) break;
    }
    return written;
  }
}

function writtenTo(mount: Bind | Overlay): string[] {
  if (mount.access === 'overlay') return [mount.upper];
  return mount.access === 'write' ? [realpathSync.native(mount.source)] : [];
}

function freeBytes(disks: string[]): number {
  // The user may have removed the folder.
  const found = disks.flatMap((disk) => orElse(() => statfsSync(disk), []));
  const ofEntries = (count: number) => (Number.isSafeInteger(count * ENTRY_BYTES) ? count * ENTRY_BYTES : 0);
  return sum(found.map(({ bfree, bsize, ffree }) => bfree * bsize + ofEntries(ffree)));
}
