import type { WiredNode } from '../formats/wiring.ts';
import type { LedgerEntry } from '../ledger/ledger.ts';
import type { ReadFolder } from '../read/folder.ts';
import type { ModulePair } from '../read/identity.ts';
import { type ModuleReading, type ModuleSnapshot, storeSnapshot, takeSnapshot } from '../read/snapshot.ts';
import { readSources } from '../read/sources.ts';
import { type AdmitContext, judge, record } from './admit.ts';

/**
 * Judges a module's folder from a copy in the store. Undefined, with nothing recorded, if the folder does not have
 * the ids that it was surveyed with, both before and after: a verdict would then not be about what the user sees.
 */
export async function judgeFolder(
  node: WiredNode,
  ids: ModulePair,
  read: ReadFolder,
  context: AdmitContext,
): Promise<LedgerEntry | undefined> {
  const snapshot = takeSnapshot(readSources(node, read));
  if (!hasIds(snapshot, ids)) return undefined;
  const verdict = await judge(storeSnapshot(context.workspace.project.store, snapshot), context);
  if (!hasIds(takeSnapshot(readSources(node, read)), ids)) return undefined;
  return record({ name: node.name, ...ids }, verdict, context);
}

function hasIds(reading: ModuleReading, { contract, artifact }: ModulePair): reading is ModuleSnapshot {
  return 'ids' in reading && reading.ids.contract === contract && reading.ids.artifact === artifact;
}
