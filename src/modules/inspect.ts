import type { Digest } from '../kernel/digest.ts';
import { parseWiring, type WiredNode } from './formats/wiring.ts';
import { type ArtifactId, artifactId, type ContractId, contractId, MANIFEST_FILE } from './names.ts';
import { diskReader } from './read/disk.ts';
import type { Artifact, Contract } from './read/identity.ts';
import { type ModuleReading, type ModuleSnapshot, takeSnapshot } from './read/snapshot.ts';
import { type ModuleSources, readSources } from './read/sources.ts';
import { type ModuleReason, requireReadable } from './reason.ts';
import { type Size, weigh } from './verify/limits.ts';
import { measure } from './verify/size.ts';
import { findNode, type Workspace, wiringBytes } from './workspace.ts';

export interface CoveredFile {
  set: Exclude<keyof Contract, 'format'> | 'impl';
  /** Inside the module's folder, or for `heldout` inside the held-out one. */
  path: string;
  digest: Digest;
}

export interface ModuleIds {
  name: string;
  contract: ContractId;
  artifact: ArtifactId | null;
  /** Every file that went into the two ids, by its path from the workspace's root. */
  files: CoveredFile[];
  prose: string[];
}

export interface Unreadable {
  name: string;
  reasons: ModuleReason[];
}

/** Reads one module at a time, so that only one module's bytes are held. */
export async function* readModules(
  workspace: Workspace,
  names: string[] = [],
): AsyncGenerator<[WiredNode, ModuleReading]> {
  const { nodes } = parseWiring(wiringBytes(workspace));
  const read = await diskReader(workspace);
  for (const node of names.length > 0 ? names.map((name) => findNode(workspace, nodes, name)) : nodes) {
    yield [node, takeSnapshot(readSources(node, read))];
  }
}

export function filesOf({ format: _, manifest, ...sets }: Contract, artifact: Artifact): CoveredFile[] {
  const all = { manifest: { [MANIFEST_FILE]: manifest }, ...sets, impl: artifact.files };
  return Object.entries(all).flatMap(([set, files]) =>
    Object.entries(files).map(([path, { digest }]) => ({ set: set as CoveredFile['set'], path, digest })),
  );
}

export function idsOf(name: string, snapshot: ModuleSnapshot): ModuleIds {
  const { ids, contract, artifact, folder, heldoutFolder, unbuilt, prose } = snapshot;
  const pathOf = ({ set, path }: CoveredFile) => `${set === 'heldout' ? heldoutFolder : folder}/${path}`;
  return {
    name,
    contract: contractId(ids.contract),
    artifact: unbuilt ? null : artifactId(ids.artifact),
    files: filesOf(contract, artifact).map((file) => ({ ...file, path: pathOf(file) })),
    prose: [...prose.keys()].map((path) => `${folder}/${path}`),
  };
}

export async function sizeOf(snapshot: ModuleSnapshot, node?: WiredNode): Promise<Size> {
  const lines = await measure(snapshot, (digest) => snapshot.bytes.get(digest) ?? Buffer.alloc(0));
  return weigh(lines, { limits: snapshot.manifest.limits, interface: snapshot.interface }, node);
}

export async function identify(workspace: Workspace, names: string[]): Promise<(ModuleIds | Unreadable)[]> {
  const all: (ModuleIds | Unreadable)[] = [];
  for await (const [{ name }, reading] of readModules(workspace, names)) {
    all.push('faults' in reading ? { name, reasons: reading.faults } : idsOf(name, reading));
  }
  return all;
}

/** The size gate. It runs nothing. */
export async function gate(workspace: Workspace): Promise<(({ name: string } & Size) | Unreadable)[]> {
  const all: (({ name: string } & Size) | Unreadable)[] = [];
  for await (const [node, reading] of readModules(workspace)) {
    all.push({ name: node.name, ...('faults' in reading ? { reasons: reading.faults } : await sizeOf(reading, node)) });
  }
  return all;
}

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
