// How much a contract is worth: the share of small faults, put into the live artifact, that it refuses.

import type { Digest } from '../kernel/digest.ts';
import type { Strength } from '../kernel/receipts/evidence.ts';
import { withScratch } from '../kernel/scratch.ts';
import { Store } from '../kernel/store.ts';
import { isMutable, mutantsOf } from '../languages/mutants.ts';
import { applyMutant, type Mutant } from '../languages/shared/mutation.ts';
import { AssayError } from '../util/errors.ts';
import { runningMs } from '../util/timers.ts';
import { Ledger, requireLive } from './ledger/ledger.ts';
import { contextOf } from './ledger/program.ts';
import { type ArtifactId, artifactId, type ContractId, contractId } from './names.ts';
import { inParallel } from './parallel.ts';
import { heldoutOf } from './read/heldout.ts';
import { casesIn, loadModule, type Module } from './read/module.ts';
import { conform } from './run/conform.ts';
import type { RunContext } from './run/runtime.ts';
import { runTests } from './run/tests.ts';
import type { Workspace } from './workspace.ts';

const DEFAULT_MUTANTS = 200;

export type ModuleStrength = Strength & { name: string; contract: ContractId; artifact: ArtifactId };

type FileMutant = Mutant & { file: string; source: string };

/** Mutants go here, so that none is left in the project's store. */
class ScratchStore extends Store {
  constructor(
    folder: string,
    private readonly below: Store,
  ) {
    super(folder);
  }

  override get(digest: Digest): Buffer {
    return this.has(digest) ? super.get(digest) : this.below.get(digest);
  }
}

/** The result is entered in the ledger, where the Atlas finds it. */
export async function measureStrength(
  workspace: Workspace,
  name: string,
  { mutants: most = DEFAULT_MUTANTS, signal }: { mutants?: number; signal?: AbortSignal },
): Promise<ModuleStrength> {
  const live = requireLive(workspace, name);
  const context = await contextOf(workspace, signal);
  const module = loadModule(context.store, live);
  const all = await mutantsIn(module, context.store);
  // Evenly spread, so that a few stand for the whole.
  const chosen = all.filter(
    (_, index) => Math.floor((index * most) / all.length) < Math.floor(((index + 1) * most) / all.length),
  );
  const survivors = await withScratch('mutants', (folder) =>
    survivorsOf(module, chosen, { ...context, store: new ScratchStore(folder, context.store) }),
  );
  const strength: Strength = {
    caught: chosen.length - survivors.length,
    survivors: survivors.map(({ file, line, change }) => ({ file, line, change })),
    untried: all.length - chosen.length,
  };
  new Ledger(workspace).recordStrength(live, strength);
  return { name, contract: contractId(live.contract), artifact: artifactId(live.artifact), ...strength };
}

async function mutantsIn({ artifact }: Module, store: Store): Promise<FileMutant[]> {
  const found: FileMutant[] = [];
  for (const [file, { digest }] of Object.entries(artifact.files).filter(([path]) => isMutable(path))) {
    const source = store.get(digest).toString();
    const lines = new Set(source.split('\n').map((_, index) => index + 1));
    for (const mutant of await mutantsOf(file, source, lines)) found.push({ ...mutant, file, source });
  }
  return found;
}

async function survivorsOf(module: Module, mutants: FileMutant[], context: RunContext): Promise<FileMutant[]> {
  const started = runningMs();
  if (await isRefused(module, context)) {
    throw new AssayError(
      'no-baseline',
      'The live artifact no longer passes its contract here, so a failure would show nothing.',
      {
        hint: '`assay module build --force` says why.',
      },
    );
  }
  // A mutant may loop for ever.
  const { toolchain, artifact } = module;
  const seconds = Math.min(toolchain.limits.seconds, 3 + (3 * (runningMs() - started)) / 1000);
  const hurried = { ...module, toolchain: { ...toolchain, limits: { ...toolchain.limits, seconds } } };
  const caught = await inParallel(mutants, (mutant) => {
    const changed = { ...artifact.files[mutant.file], digest: context.store.put(applyMutant(mutant.source, mutant)) };
    return isRefused(
      { ...hurried, artifact: { ...artifact, files: { ...artifact.files, [mutant.file]: changed } } },
      context,
    );
  });
  return mutants.filter((_, index) => !caught[index]);
}

/** By a test or a case, visible or held out. Cases go first, being quicker. */
async function isRefused(module: Module, context: RunContext): Promise<boolean> {
  const { contract } = module;
  const hidden = heldoutOf(contract);
  const suites = [contract.conformance, hidden.cases].flatMap((files) =>
    casesIn(module, files, (digest) => context.store.get(digest)),
  );
  if (suites.length > 0 && (await conform(module, suites, 'nothing', context)).reasons.length > 0) return true;
  for (const tests of [contract.tests, hidden.tests].filter((files) => Object.keys(files).length > 0)) {
    const { reasons } = await runTests(module, tests, 'person', context);
    if (reasons.some(({ outcome }) => outcome === 'refused')) return true;
  }
  return false;
}
