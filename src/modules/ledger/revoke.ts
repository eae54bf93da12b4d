import { whoIsAsking } from '../../kernel/project.ts';
import { AssayError } from '../../util/errors.ts';
import { currentModule } from '../inspect.ts';
import { type ArtifactId, artifactId } from '../names.ts';
import type { ModulePair } from '../read/identity.ts';
import { storeSnapshot } from '../read/snapshot.ts';
import { type ModuleReason, reasonOf } from '../reason.ts';
import type { Workspace } from '../workspace.ts';
import { Ledger, type Live } from './ledger.ts';
import { goLive, type Plan, planLive } from './lineup.ts';
import { offer } from './offer.ts';
import { findArtifact } from './pin.ts';
import { openProgram, type Program } from './program.ts';

export interface Revocation {
  name: string;
  artifact: ArtifactId;
  live: ArtifactId | null;
  /** Modules that called it, and now have nothing live. */
  withdrawn: string[];
  /** What kept Assay from looking for an artifact to take over. */
  reasons: ModuleReason[];
}

/** The revocation is recorded first, so that it stands whatever else goes wrong. */
export async function revoke(
  workspace: Workspace,
  name: string,
  prefix: string,
  why: string,
  signal?: AbortSignal,
): Promise<Revocation> {
  if (why.trim() === '') throw new AssayError('usage', 'Say why with --why. The ledger keeps it.');
  const artifact = findArtifact(workspace, name, prefix);
  const ledger = new Ledger(workspace);
  const by = await whoIsAsking(workspace.project);
  const gone = ledger.noteOn('module.revoked', { name, artifact }) ? [] : ledger.revoke({ name, artifact, why, by });
  const reasons: ModuleReason[] = [];
  try {
    const program = await openProgram(workspace, signal);
    if (!ledger.live(name))
      await takeOver(
        program,
        name,
        gone.filter((live) => live.name !== name),
      );
  } catch (error) {
    reasons.push(reasonOf(error, { outcome: 'error' }));
  }
  const live = ledger.allLive();
  const withdrawn = gone.map((one) => one.name).filter((caller) => caller !== name && !live.has(caller));
  const successor = live.get(name);
  return {
    name,
    artifact: artifactId(artifact),
    live: successor ? artifactId(successor.artifact) : null,
    withdrawn,
    reasons,
  };
}

/** The last to have been live comes first. It must pass the present contract, and the scenarios and callers too. */
async function takeOver(program: Program, name: string, withdrawn: Live[]): Promise<void> {
  const { workspace, store, nodes } = program;
  const ledger = new Ledger(workspace);
  const { contract } = storeSnapshot(store, (await currentModule(workspace, name)).snapshot);
  const callers = withdrawn.filter((caller) => nodes.some((node) => node.name === caller.name));
  const admitted = ledger
    .entries(name)
    .filter((entry) => entry.outcome === 'admitted' && !ledger.noteOn('module.revoked', entry));
  const lastLive = (artifact: ModulePair['artifact']) => ledger.noteOn('module.live', { name, artifact })?.seq ?? 0;
  const artifacts = [...new Set(admitted.map((entry) => entry.artifact).reverse())].sort(
    (a, b) => lastLive(b) - lastLive(a),
  );
  let best: Plan | undefined;
  for (const artifact of artifacts) {
    const { entry, plan: alone } = await offer(program, { name, contract, artifact });
    if (!alone) continue;
    const plan = await planLive(program, [entry, ...callers.map((caller) => ledger.admissionOf(caller))]);
    // What was live once is good by itself, even if a caller has come to need more.
    if (plan.held.size === 0 || (!best && lastLive(artifact) > 0)) best = plan.held.has(name) ? alone : plan;
    if (plan.held.size === 0) break;
  }
  const live = best && goLive(program, best);
  for (const caller of callers.filter(({ pinned }) => pinned)) {
    const back = live?.get(caller.name);
    if (back) ledger.makeLive(ledger.admissionOf(back), true);
  }
}
