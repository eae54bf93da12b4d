import { createHash } from 'node:crypto';
import { sha256 } from '../kernel/digest.ts';
import { VERSION } from '../kernel/version.ts';
import { diskReader, type ReadFolder } from './disk.ts';
import { edgeFaults } from './edges.ts';
import type { Fault } from './fault.ts';
import type { Interface } from './formats/interface.ts';
import type { Manifest } from './formats/manifest.ts';
import type { WiredEdge, WiredNode, Wiring } from './formats/wiring.ts';
import type { Pair } from './identity.ts';
import { type Needs, needsOf } from './runtime.ts';
import type { Reading } from './snapshot.ts';
import { readSources, type Sources } from './sources.ts';
import { type Workspace, wiringBytes } from './workspace.ts';

/** What a module's files come to. */
export interface Summary {
  ids: Pair;
  unbuilt: boolean;
  interface: Interface;
  limits: Manifest['limits'];
  needs: Needs;
  hasHeldout: boolean;
}

export type SurveyedNode = WiredNode & ({ summary: Summary; faults?: never } | { summary?: never; faults: Fault[] });

export interface Survey {
  nodes: SurveyedNode[];
  edges: WiredEdge[];
  read: ReadFolder;
}

/** Every file is read and hashed each time. Only the parsing of bytes that were seen before is saved. */
interface Remembered {
  wiringDigest: string;
  wiring: Wiring;
  summaries: Record<string, Summary>;
}

export async function survey(workspace: Workspace): Promise<Survey> {
  const { memo } = workspace.project;
  const key = { survey: workspace.root, version: VERSION };
  const reader = diskReader(workspace);
  const before = memo.get<Remembered>(key);
  const bytes = wiringBytes(workspace);
  const wiringDigest = sha256(bytes);
  const read = await reader;
  let learnt = before?.wiringDigest !== wiringDigest;
  const wiring = before && !learnt ? before.wiring : (await import('./formats/wiring.ts')).parseWiring(bytes);

  const summaries: Remembered['summaries'] = {};
  const nodes: SurveyedNode[] = [];
  for (const node of wiring.nodes) {
    const sources = readSources(node, read);
    const fingerprint = 'faults' in sources ? '' : fingerprintOf(sources);
    const known = before?.summaries[fingerprint];
    const found = known ? { summary: known } : summarise((await import('./snapshot.ts')).takeSnapshot(sources));
    if ('summary' in found) {
      summaries[fingerprint] = found.summary;
      learnt ||= !known;
    }
    nodes.push({ ...node, ...found });
  }
  if (learnt) memo.set(key, { wiringDigest, wiring, summaries } satisfies Remembered);
  return { nodes, edges: wiring.edges, read };
}

/** What is wrong with the wiring itself. A module's own faults are its own. */
export function wiringFaults({ nodes, edges }: Survey): Fault[] {
  const interfaces = new Map(nodes.map(({ name, summary }) => [name, summary?.interface]));
  return [
    ...nodes.flatMap(({ faults = [] }) => faults.filter(({ code }) => code === 'missing-module')),
    ...edges.flatMap((edge) => edgeFaults(edge, interfaces)),
  ];
}

function summarise(reading: Reading): { summary: Summary } | { faults: Fault[] } {
  if ('faults' in reading) return reading;
  const { ids, unbuilt, manifest, contract } = reading;
  const hasHeldout = Object.keys(contract.heldout).length > 0;
  const needs = needsOf(reading);
  return { summary: { ids, unbuilt, interface: reading.interface, limits: manifest.limits, needs, hasHeldout } };
}

function fingerprintOf({ files, heldout }: Sources): string {
  const hash = createHash('sha256');
  for (const folder of [files, heldout]) {
    hash.update(`${folder.size}\0`);
    for (const [path, { bytes, executable }] of folder) {
      hash.update(`${path}\0${executable}\0${bytes.length}\0`).update(bytes);
    }
  }
  return hash.digest('hex');
}
