import type { WiredNode } from '../formats/wiring.ts';
import type { Entry } from '../ledger/ledger.ts';
import type { ReadFolder } from '../read/disk.ts';
import type { Pair } from '../read/identity.ts';
import { type Reading, type Snapshot, storeSnapshot, takeSnapshot } from '../read/snapshot.ts';
import { readSources } from '../read/sources.ts';
import { type Bench, judge, record } from './admit.ts';

/**
 * Judges a module's folder from a copy in the store. Undefined, with nothing recorded, if the folder does not have
 * the ids that it was surveyed with, both before and after: a verdict would then not be about what the user sees.
 */
export async function judgeFolder(
  node: WiredNode,
  ids: Pair,
  read: ReadFolder,
  bench: Bench,
): Promise<Entry | undefined> {
  const snapshot = takeSnapshot(readSources(node, read));
  if (!hasIds(snapshot, ids)) return undefined;
  const verdict = await judge(storeSnapshot(bench.workspace.project.store, snapshot), bench);
  if (!hasIds(takeSnapshot(readSources(node, read)), ids)) return undefined;
  return record({ name: node.name, ...ids }, verdict, bench);
}

function hasIds(reading: Reading, { contract, artifact }: Pair): reading is Snapshot {
  return 'ids' in reading && reading.ids.contract === contract && reading.ids.artifact === artifact;
}
