import { AssayError } from '../../util/errors.ts';
import { currentModule } from '../inspect.ts';
import { artifactId, shortId } from '../names.ts';
import type { ModulePair } from '../read/identity.ts';
import { storeSnapshot } from '../read/snapshot.ts';
import type { Workspace } from '../workspace.ts';
import { type LedgerLine, lineOf } from './history.ts';
import { Ledger, requireLive } from './ledger.ts';
import { goLive } from './lineup.ts';
import { parsePrefix } from './lookup.ts';
import { offer } from './offer.ts';
import { openProgram } from './program.ts';

/**
 * Makes an artifact live until it is unpinned. It must satisfy the contract as it is now, and is judged if the
 * ledger does not say. A line with reasons means that nothing was pinned.
 */
export async function pin(
  workspace: Workspace,
  name: string,
  prefix: string,
  signal?: AbortSignal,
): Promise<LedgerLine> {
  const { snapshot } = await currentModule(workspace, name);
  const artifact = findArtifact(workspace, name, prefix);
  const program = await openProgram(workspace, signal);
  const { contract } = storeSnapshot(program.store, snapshot);
  const { entry, reasons, plan } = await offer(program, { name, contract, artifact }, { pin: true });
  return { ...lineOf(workspace, entry, plan && goLive(program, plan, name).get(name)), reasons };
}

/** The artifact stays live until a build admits another. */
export function unpin(workspace: Workspace, name: string): LedgerLine {
  const ledger = new Ledger(workspace);
  return workspace.project.log.transaction(() => {
    const admission = ledger.admissionOf(requireLive(workspace, name));
    return lineOf(workspace, admission, ledger.makeLive(admission, false));
  });
}

export function findArtifact(workspace: Workspace, name: string, prefix: string): ModulePair['artifact'] {
  const { kind = 'artifact', digits } = parsePrefix(prefix);
  const judged = new Set(new Ledger(workspace).entries(name).map(({ artifact }) => artifact));
  const [artifact, ...others] = [...judged].filter((digest) => kind === 'artifact' && digest.startsWith(digits));
  if (!artifact) {
    throw new AssayError('unknown-artifact', `The ledger has no artifact ${prefix} of ${name}.`, {
      hint: `List them with \`assay module ledger ${name}\`.`,
      exitCode: 1,
    });
  }
  if (others.length === 0) return artifact;
  const all = [artifact, ...others].map((digest) => shortId(artifactId(digest)));
  throw new AssayError('ambiguous-digest', `${prefix} could be any of: ${all.join(', ')}.`);
}
