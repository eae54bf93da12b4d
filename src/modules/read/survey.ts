import { statSync } from 'node:fs';
import { sha256 } from '../../kernel/digest.ts';
import { VERSION } from '../../kernel/version.ts';
import type { Interface } from '../formats/interface.ts';
import type { Manifest } from '../formats/manifest.ts';
import type { WiredEdge, WiredNode, Wiring } from '../formats/wiring.ts';
import type { ModuleReason } from '../reason.ts';
import { needsOf, type RuntimeNeeds } from '../run/runtime.ts';
import { own } from '../values.ts';
import { type Workspace, wiringBytes } from '../workspace.ts';
import type { ReadFolder } from './folder.ts';
import type { ModulePair } from './identity.ts';
import { ignoredPaths } from './ignored.ts';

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
  /** Loaded when asked for, since most builds read no file. */
  reader(): Promise<ReadFolder>;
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
  const key = { surveyed: root, version: VERSION };
  const bytes = wiringBytes(workspace);
  // The files are looked at while git runs.
  const [ignored, { kept, unchanged }] = await Promise.all([ignoredPaths(workspace), recall(workspace, key)]);
  const basis = sha256([sha256(bytes), ...ignored].join('\0'));
  const before = !afresh && kept?.basis === basis ? kept : undefined;
  const wiring = before?.wiring ?? (await import('../formats/wiring.ts')).parseWiring(bytes);

  const modules = new Map<string, Remembered['modules'][string]>();
  const nodes: SurveyedNode[] = [];
  let hasLearnt = !before;
  for (const node of wiring.nodes) {
    const known = own(before?.modules, node.name);
    const { stamp, ...found } = known && unchanged.has(known) ? known : await summarise(root, node, ignored);
    if (stamp && 'summary' in found) modules.set(node.name, { stamp, summary: found.summary });
    hasLearnt ||= stamp !== undefined && stamp !== known?.stamp;
    nodes.push({ ...node, ...found });
  }
  if (hasLearnt) project.memo.set(key, { basis, wiring, modules: Object.fromEntries(modules) } satisfies Remembered);
  return { nodes, edges: wiring.edges, reader: async () => (await import('./disk.ts')).readerOf(root, ignored) };
}

async function recall({ root, project }: Workspace, key: unknown) {
  const kept = project.memo.get<Remembered>(key);
  return {
    kept,
    unchanged: new Set(Object.values(kept?.modules ?? {}).filter(({ stamp }) => stillHolds(root, stamp))),
  };
}

async function summarise(
  root: string,
  node: WiredNode,
  ignored: ReadonlySet<string>,
): Promise<{ stamp?: Stamp } & ({ summary: Summary } | { faults: ModuleReason[] })> {
  const [{ readSources }, { takeSnapshot }] = await Promise.all([import('./sources.ts'), import('./snapshot.ts')]);
  const { readerOf } = await import('./disk.ts');
  const [since, seen] = [Date.now(), [] as string[]];
  const reading = takeSnapshot(readSources(node, readerOf(root, ignored, seen)));
  if ('faults' in reading) return reading;
  const { ids, unbuilt, manifest, contract, interface: face } = reading;
  const hasHeldout = Object.keys(contract.heldout).length > 0;
  const summary = { ids, unbuilt, interface: face, limits: manifest.limits, needs: needsOf(reading), hasHeldout };
  return { stamp: stampOf(root, seen, since), summary };
}

/** The coarsest clock of a file system. A file that is newer could change again and keep its times. */
const SETTLED_MS = 2000;

/** How some files and folders stood. Any write moves a change time, which no program can set back. */
interface Stamp {
  paths: string[];
  /** The inode, size, write time and change time of each path, or four zeros where there is nothing. */
  marks: number[];
}

/** For what was read from the moment `since` on. Undefined where something is too new to be sure of. */
function stampOf(root: string, paths: string[], since: number): Stamp | undefined {
  const marks = paths.map((path) => marksOf(root, path));
  const isSettled = marks.every(([, , written, changed]) => Math.max(written, changed) < since - SETTLED_MS);
  return isSettled ? { paths, marks: marks.flat() } : undefined;
}

function stillHolds(root: string, { paths, marks }: Stamp): boolean {
  return paths.every((path, index) => marksOf(root, path).every((mark, nth) => mark === marks[index * 4 + nth]));
}

function marksOf(root: string, path: string): [number, number, number, number] {
  try {
    const stat = statSync(`${root}/${path}`, { throwIfNoEntry: false });
    return stat ? [stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs] : [0, 0, 0, 0];
  } catch {
    // Equal to nothing, so the folder is read, and that says what is wrong.
    return [Number.NaN, Number.NaN, Number.NaN, Number.NaN];
  }
}
