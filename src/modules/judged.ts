// Modules for a pipeline that is a check. They come from the two trees alone, and never from what is live.

import type { JudgeContext, PipelineCheck } from '../judge/verdict.ts';
import type { Store } from '../kernel/store.ts';
import { remembered } from '../util/collections.ts';
import { AssayError } from '../util/errors.ts';
import { splitTarget, WIRING_FILE } from './names.ts';
import { graft } from './read/graft.ts';
import { Linker } from './read/linker.ts';
import { loadModule } from './read/module.ts';
import { Revision } from './read/revision.ts';
import { takeSnapshot } from './read/snapshot.ts';
import { requireReadable } from './reason.ts';
import type { CheckedModule } from './run/checked.ts';
import { invoke, type ModuleCalls, openWarm } from './run/invoke.ts';
import type { EnvironmentFinder } from './run/runtime.ts';

/** Answers calls with the judged tree's implementation of a module, under the base's contract. */
export function judgedModules(
  { base, tree }: PipelineCheck,
  { repository, store }: JudgeContext,

  environments: EnvironmentFinder,
): ModuleCalls {
  const modules = new Map<string, Promise<CheckedModule>>();
  let linking: Promise<Linker> | undefined;
  const load = async (name: string) => {
    linking ??= linkerFor(Revision.open(repository, base), Revision.open(repository, tree.git ?? base), store);
    const linker = await linking;
    const reading = await linker.read(name);
    if (!reading) throw new AssayError('unknown-module', `The ${WIRING_FILE} at the root has no node "${name}".`);
    return openWarm(name, loadModule(store, await linker.link(name, requireReadable(reading))), {
      store,
      environments,
    });
  };
  return {
    async call(target, input, signal) {
      const { name, op = '' } = splitTarget(target);
      return invoke(await remembered(modules, name, () => load(name)), op, input, signal);
    },
    async close() {
      for (const loaded of await Promise.allSettled(modules.values()))
        if ('value' in loaded) await loaded.value.close();
    },
  };
}

async function linkerFor(base: Promise<Revision>, judged: Promise<Revision>, store: Store): Promise<Linker> {
  const [before, after] = await Promise.all([base, judged]);
  const [old, now] = await Promise.all([before.wiring(''), after.wiring('')]);
  return new Linker(store, now.nodes, async (node) => {
    const known = old.nodes.find(({ name }) => name === node.name);
    const offered = requireReadable(await after.sources('', node));
    // A module that the change adds has no contract but its own.
    if (!known) return takeSnapshot(offered);
    const stock = requireReadable(await before.sources('', known));
    return graft(stock, requireReadable(takeSnapshot(stock)).manifest, offered.files);
  });
}
