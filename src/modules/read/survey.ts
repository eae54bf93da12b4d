import { sha256 } from '../../kernel/digest.ts';
import { VERSION } from '../../kernel/version.ts';
import type { Interface } from '../formats/interface.ts';
import type { Manifest } from '../formats/manifest.ts';
import type { WiredEdge, WiredNode, Wiring } from '../formats/wiring.ts';
import type { ModuleReason } from '../reason.ts';
import { needsOf, type RuntimeNeeds } from '../run/runtime.ts';
import { own } from '../values.ts';
import { edgeFaults } from '../wiring/edges.ts';
import { type Workspace, wiringBytes } from '../workspace.ts';
import { ignoredPaths, readerOf } from './disk.ts';
import type { ReadFolder } from './folder.ts';
import type { ModulePair } from './identity.ts';
import { type Stamp, stampOf, stillHolds } from './stamps.ts';

/** What a module's files come to. */
export interface Summary {
  ids: ModulePair;
  unbuilt: boolean;
  interface: Interface;
  limits: Manifest['limits'];
  needs: RuntimeNeeds;
  hasHeldout: boolean;
}

export type SurveyedNode = WiredNode &
  ({ summary: Summary; faults?: never } | { summary?: never; faults: ModuleReason[] });

export interface Survey {
  nodes: SurveyedNode[];
  edges: WiredEdge[];
  read: ReadFolder;
}

/** It only saves reading files that have not changed. Whatever is judged is read and hashed anew. */
interface Remembered {
  /** A digest of the wiring and of what git ignores. */
  basis: string;
  wiring: Wiring;
  modules: Record<string, { stamp: Stamp; summary: Summary }>;
}

export async function survey(workspace: Workspace, { afresh = false } = {}): Promise<Survey> {
  const { root, project } = workspace;
  const key = { survey: root, version: VERSION };
  const bytes = wiringBytes(workspace);
  const kept = project.memo.get<Remembered>(key);
  const ignored = await ignoredPaths(workspace);
  const basis = sha256([sha256(bytes), ...ignored].join('\0'));
  const before = !afresh && kept?.basis === basis ? kept : undefined;
  const wiring = before?.wiring ?? (await import('../formats/wiring.ts')).parseWiring(bytes);

  const modules = new Map<string, Remembered['modules'][string]>();
  const nodes: SurveyedNode[] = [];
  let hasLearnt = !before;
  for (const node of wiring.nodes) {
    const known = own(before?.modules, node.name);
    const { stamp, ...found } = known && stillHolds(root, known.stamp) ? known : await summarise(root, node, ignored);
    if (stamp && 'summary' in found) modules.set(node.name, { stamp, summary: found.summary });
    hasLearnt ||= stamp !== undefined && stamp !== known?.stamp;
    nodes.push({ ...node, ...found });
  }
  if (hasLearnt) project.memo.set(key, { basis, wiring, modules: Object.fromEntries(modules) } satisfies Remembered);
  return { nodes, edges: wiring.edges, read: readerOf(root, ignored) };
}

/** What is wrong with the wiring itself. A module's own faults are its own. */
export function wiringFaults({ nodes, edges }: Survey): ModuleReason[] {
  const interfaces = new Map(nodes.map(({ name, summary }) => [name, summary?.interface]));
  return [
    ...nodes.flatMap(({ faults = [] }) => faults.filter(({ code }) => code === 'missing-module')),
    ...edges.flatMap((edge) => edgeFaults(edge, interfaces)),
  ];
}

async function summarise(
  root: string,
  node: WiredNode,
  ignored: ReadonlySet<string>,
): Promise<{ stamp?: Stamp } & ({ summary: Summary } | { faults: ModuleReason[] })> {
  const [{ readSources }, { takeSnapshot }] = await Promise.all([import('./sources.ts'), import('./snapshot.ts')]);
  const [since, seen] = [Date.now(), [] as string[]];
  const reading = takeSnapshot(readSources(node, readerOf(root, ignored, seen)));
  if ('faults' in reading) return reading;
  const { ids, unbuilt, manifest, contract } = reading;
  const hasHeldout = Object.keys(contract.heldout).length > 0;
  return {
    stamp: stampOf(root, seen, since),
    summary: {
      ids,
      unbuilt,
      interface: reading.interface,
      limits: manifest.limits,
      needs: needsOf(reading),
      hasHeldout,
    },
  };
}
