// Modules for a pipeline that is a check. They come from the two trees alone, and never from what is live.

import type { JudgeContext, PipelineCheck } from '../judge/verdict.ts';
import { remembered } from '../util/collections.ts';
import { AssayError } from '../util/errors.ts';
import { splitTarget, WIRING_FILE } from './names.ts';
import { graft } from './read/graft.ts';
import { Revision } from './read/revision.ts';
import { type ModuleSnapshot, storeSnapshot, takeSnapshot } from './read/snapshot.ts';
import { requireReadable } from './reason.ts';
import { invokeModule } from './run/invoke.ts';
import type { EnvironmentFinder } from './run/runtime.ts';

/** Answers calls with the judged tree's implementation of a module, under the base's contract. */
export function judgedModules(
  { base, tree }: PipelineCheck,
  { repository, store }: JudgeContext,
  environments: EnvironmentFinder,
) {
  const modules = new Map<string, Promise<ModuleSnapshot>>();
  const load = async (name: string) => {
    const [before, after] = [Revision.open(repository, base), Revision.open(repository, tree.git ?? base)];
    const module = await readJudged(name, ...(await Promise.all([before, after])));
    storeSnapshot(store, module);
    return module;
  };
  return async (target: string, input: unknown, signal: AbortSignal) => {
    const { name } = splitTarget(target);
    const module = remembered(modules, name, () => load(name));
    return invokeModule(await module, target, input, { store, environments, signal });
  };
}

async function readJudged(name: string, before: Revision, after: Revision): Promise<ModuleSnapshot> {
  const [stock, offered] = await Promise.all([sourcesIn(before, name), sourcesIn(after, name)]);
  if (!offered) throw new AssayError('unknown-module', `The ${WIRING_FILE} at the root has no node "${name}".`);
  // A module that the change adds has no contract but its own.
  if (!stock) return requireReadable(takeSnapshot(offered));
  return requireReadable(graft(stock, requireReadable(takeSnapshot(stock)).manifest, offered.files));
}

async function sourcesIn(revision: Revision, name: string) {
  const node = (await revision.wiring('')).nodes.find((one) => one.name === name);
  return node && requireReadable(await revision.sources('', node));
}
