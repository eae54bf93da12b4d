import type { Files } from '../../kernel/tree.ts';
import { type Mount, WORKDIR } from '../../sandbox/grant.ts';
import { assetPath } from '../../util/assets.ts';
import { NPM, PACKAGE_MANAGERS, type PackageManager } from '../formats/packages.ts';
import { type Module, runnableFiles } from '../read/module.ts';
import { needsOf, type RunContext } from './runtime.ts';

/** Assay's own files in a module's sandbox. Node looks here for `assay-kernel/calls`. */
export const GUEST_FOLDER = '/node_modules/assay-kernel';
const PYTHON_PACKAGES = '/site-packages';

/** What a sandbox needs beside a module's files, to run them. */
export interface Provisions {
  /** They follow the mount of WORKDIR. With `layer`, which gives a scratch folder, node_modules takes writes and forgets them. */
  mounts(layer?: () => string): Mount[];
  env: { PYTHONPATH: string; NODE_OPTIONS?: string };
}

export function guestMount(): Mount {
  return { access: 'read', source: assetPath('module-guest'), target: GUEST_FOLDER };
}

export async function provisionsFor(module: Module, context: RunContext): Promise<Provisions> {
  const installed = new Map<PackageManager, string>();
  for (const [manager, files] of locksOf(module, context)) {
    const environment = await context.environments.for(needsOf(module, { withTests: false }));
    installed.set(manager, await environment.install(manager, files, context.signal));
  }
  const { artifact, contract } = module;
  const paths = Object.keys({ ...artifact.files, ...contract.tests, ...contract.heldout });
  const hasTypeScript = paths.some((path) => /(?<!\.d)\.m?ts$/.test(path));
  return {
    mounts: (layer) => [
      guestMount(),
      ...[...installed].map(([manager, source]): Mount => {
        if (manager !== NPM) return { access: 'read', source, target: PYTHON_PACKAGES };
        const target = `${WORKDIR}/${NPM.folder}`;
        return layer ? { access: 'copy-on-write', source, target, layer: layer() } : { access: 'read', source, target };
      }),
    ],
    env: {
      PYTHONPATH: `${PYTHON_PACKAGES}:${GUEST_FOLDER}`,
      ...(hasTypeScript && { NODE_OPTIONS: `--import=${GUEST_FOLDER}/typescript.mjs` }),
    },
  };
}

function locksOf(module: Module, { store }: RunContext): [PackageManager, Files][] {
  const all = Object.entries(runnableFiles(module));
  return PACKAGE_MANAGERS.flatMap((manager): [PackageManager, Files][] => {
    const files = Object.fromEntries(all.filter(([path]) => manager.files.includes(path)));
    const lock = files[manager.files[0]];
    return lock && manager.namesAny(new TextDecoder().decode(store.get(lock.digest))) ? [[manager, files]] : [];
  });
}
