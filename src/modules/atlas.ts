import { forAgent } from '../kernel/reason.ts';
import type { Strength } from '../kernel/receipts/evidence.ts';
import type { Interface } from './formats/interface.ts';
import { parseWiring, type WiredEdge, type WiredNode } from './formats/wiring.ts';
import { idsOf, readModules, sizeOf } from './inspect.ts';
import { type LedgerLine, lineOf } from './ledger/history.ts';
import { Ledger, type LedgerEntry } from './ledger/ledger.ts';
import { readScenarios } from './ledger/program.ts';
import { type ArtifactId, type ContractId, SCENARIOS_FILE, splitTarget, WIRING_FILE } from './names.ts';
import type { ModuleSnapshot } from './read/snapshot.ts';
import { type ModuleReason, reasonOf } from './reason.ts';
import type { Size } from './verify/limits.ts';
import { checkEdges } from './wiring/edges.ts';
import type { Fit } from './wiring/fit.ts';
import { unwiredFolders, type Workspace, wiringBytes } from './workspace.ts';

const SHOWN_REFUSALS = 10;

/** The line that shows a thing to be so. The file is named from the workspace's root. */
export interface Shown {
  file: string;
  line: number;
}

export interface AtlasNode {
  name: string;
  folder: string;
  shownBy: Shown;
  /** Of what the folder holds now. `unjudged`: no build has seen it. `invalid`: see `faults`. */
  state: 'admitted' | 'refused' | 'revoked' | 'unjudged' | 'unbuilt' | 'invalid';
  faults: ModuleReason[];
  contract: { id: ContractId; interface: Interface; files: string[]; hasHeldout: boolean } | null;
  artifact: ArtifactId | null;
  size: Size | null;
  /** The admission of the live artifact. Its contract may be an earlier one than the folder's. */
  live: LedgerLine | null;
  /** Of the live artifact under its contract, once `assay module strength` has measured it. */
  strength: Strength | null;
  /** The latest, newest first. */
  refusals: LedgerLine[];
  /** How many there are in all. */
  refusalCount: number;
}

export interface AtlasEdge extends Pick<WiredEdge, 'why' | 'take' | 'into' | 'call'> {
  /** Only for a flow between two operations. A broken one is left out. */
  fit?: Fit;
  from: { name: string; op?: string };
  to: { name: string; op?: string };
  shownBy: Shown;
}

export interface Atlas {
  nodes: AtlasNode[];
  edges: AtlasEdge[];
  /** What is not drawn, since nothing shows it to be so. `invalid` marks a fault in the wiring. */
  leftOut: { what: string; why: string; invalid: boolean; at?: Shown }[];
}

/** The workspace as its files and its ledger show it. It runs nothing, and holds no held-out detail. */
export async function readAtlas(workspace: Workspace): Promise<Atlas> {
  const wiring = parseWiring(wiringBytes(workspace));
  const ledger = new Ledger(workspace);
  const live = ledger.allLive();
  const atlas: Atlas = { nodes: [], edges: [], leftOut: [] };
  for await (const [node, reading] of readModules(workspace)) {
    const { name, folder, line } = node;
    const shownBy = { file: WIRING_FILE, line };
    const missing = 'faults' in reading && reading.faults.find(({ code }) => code === 'missing-module');
    if (missing) {
      atlas.leftOut.push({ what: `node ${name}`, why: missing.message, invalid: true, at: shownBy });
      continue;
    }
    const entries = ledger.entries(name);
    const view = (entry: LedgerEntry) => withoutHeldout(lineOf(workspace, entry, live.get(name)));
    const admission = entries.find(({ seq }) => seq === live.get(name)?.admission);
    const refused = entries.filter(({ outcome }) => outcome === 'refused');
    atlas.nodes.push({
      ...{ name, folder, shownBy },
      ...('faults' in reading
        ? {
            state: 'invalid',
            faults: reading.faults.map((fault) => withoutDetail(name, fault)),
            contract: null,
            artifact: null,
            size: null,
          }
        : await describe(node, reading, entries, ledger)),
      strength: admission ? ledger.strengthOf(admission) : null,
      live: admission ? view(admission) : null,
      refusals: refused.slice(-SHOWN_REFUSALS).reverse().map(view),
      refusalCount: refused.length,
    });
  }

  const interfaces = new Map(atlas.nodes.map(({ name, contract }) => [name, contract?.interface]));
  for (const {
    edge,
    fit,
    faults: [fault],
  } of await checkEdges(wiring.edges, interfaces, workspace.project.memo)) {
    const { from, to, line, ...rest } = edge;
    const shownBy = { file: WIRING_FILE, line };
    if (fault) atlas.leftOut.push({ what: `edge ${from} -> ${to}`, why: fault.message, invalid: true, at: shownBy });
    else atlas.edges.push({ from: splitTarget(from), to: splitTarget(to), ...rest, fit, shownBy });
  }
  await readScenarios(workspace, interfaces).catch((error) => {
    const { message: why, at: { line = 1 } = {} } = reasonOf(error);
    atlas.leftOut.push({ what: 'scenarios', why, invalid: true, at: { file: SCENARIOS_FILE, line } });
  });
  for (const folder of unwiredFolders(workspace, wiring.nodes)) {
    atlas.leftOut.push({ what: `folder ${folder}`, why: `No node in ${WIRING_FILE} names ${folder}.`, invalid: false });
  }
  return atlas;
}

type FolderState = Pick<AtlasNode, 'state' | 'faults' | 'contract' | 'artifact' | 'size'>;

async function describe(
  node: WiredNode,
  snapshot: ModuleSnapshot,
  entries: LedgerEntry[],
  ledger: Ledger,
): Promise<FolderState> {
  const { name } = node;
  const { contract, artifact, files } = idsOf(name, snapshot);
  const { ids } = snapshot;
  const ofFolder = entries.filter((one) => one.contract === ids.contract && one.artifact === ids.artifact);
  // A build that is a hit logs no verdict, so the latest may be of another runtime, or of other callees.
  const live = ledger.live(name);
  const latest =
    ofFolder.find(({ seq }) => seq === live?.admission && live.seq > (ofFolder.at(-1)?.seq ?? 0)) ?? ofFolder.at(-1);
  const isRevoked = ledger.noteOn('module.revoked', { name, ...ids });
  return {
    state: snapshot.unbuilt ? 'unbuilt' : isRevoked ? 'revoked' : (latest?.outcome ?? 'unjudged'),
    faults: [],
    contract: {
      id: contract,
      interface: snapshot.interface,
      files: files.filter(({ set }) => set !== 'impl' && set !== 'heldout').map(({ path }) => path),
      hasHeldout: files.some(({ set }) => set === 'heldout'),
    },
    artifact,
    size: await sizeOf(snapshot, node),
  };
}

function withoutHeldout(line: LedgerLine): LedgerLine {
  const evidence = line.verdict === 'admitted' ? line.evidence : { ...line.evidence, heldout: null };
  return { ...line, evidence, reasons: forAgent(line.reasons) };
}

/** A fault that is for a person alone lies in the held-out folder. No test has failed, and this must not say so. */
function withoutDetail(name: string, fault: ModuleReason): ModuleReason {
  if (fault.audience === 'anyone') return fault;
  const message = `Its held-out folder cannot be used. \`assay module build ${name}\` says why.`;
  return { code: fault.code, outcome: fault.outcome, audience: 'anyone', message };
}
