import { parseWiring, type WiredNode } from '../formats/wiring.ts';
import { requireReadable } from '../reason.ts';
import { findNode, type Workspace, wiringBytes } from '../workspace.ts';
import { diskReader } from './disk.ts';
import { type ModuleSnapshot, takeSnapshot } from './snapshot.ts';
import { type ModuleSources, readSources } from './sources.ts';

export function nodeNamed(workspace: Workspace, name: string): WiredNode {
  return findNode(workspace, parseWiring(wiringBytes(workspace)).nodes, name);
}

/** One module as its folder has it now. Throws the first thing that is wrong with its files. */
export async function currentModule(
  workspace: Workspace,
  name: string,
): Promise<{ sources: ModuleSources; snapshot: ModuleSnapshot }> {
  const sources = requireReadable(readSources(nodeNamed(workspace, name), await diskReader(workspace)));
  return { sources, snapshot: requireReadable(takeSnapshot(sources)) };
}
