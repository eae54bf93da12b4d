import { join } from 'node:path';
import type { CommitId } from '../kernel/git/repository.ts';
import type { Mount } from '../sandbox/grant.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { type Base, openBase } from './run/base.ts';
import { startFrom } from './run/built-tree.ts';
import { builtBase } from './run/check-folder.ts';
import { accessTo, type RegistryAccess } from './setup/access.ts';
import { install, viewsOf } from './setup/install.ts';
import { withServices } from './setup/services.ts';
import type { JudgeContext } from './verdict.ts';

/** What a lane needs to run the checks itself, and to install a package. */
export interface LaneSetup {
  /** Throwaway views of setup's outputs, to follow the mount of WORKDIR. What is written goes to `layerFolder`. */
  mounts(layerFolder: string): Mount[];
  env: Record<string, string>;
  programs: string[];
  network?: RegistryAccess['network'];
  /** The values in the files that it is given. */
  secrets: string[];
  /** The sandbox that `body` gets reaches fresh services of its own. */
  withServices<T>(body: (sandbox: Sandbox) => Promise<T>): Promise<T>;
}

/** Where setup installs nothing, no check would have a new package, and the lane reaches no registry. */
export async function laneSetupFor(
  commit: CommitId,
  context: JudgeContext,
  { mayInstall = false } = {},
): Promise<LaneSetup> {
  const base = await openBase(commit, context);
  const { setup, check } = base.policy;
  const [installed, registries] = await Promise.all([
    install(base, base.tree),
    mayInstall && setup.run ? laneAccess(base) : undefined,
  ]);
  const built = await startFrom(await builtBase(base), base, { git: base.tree });
  return {
    mounts: (layerFolder) => [
      ...(registries?.mounts(join(layerFolder, 'home')) ?? []),
      ...viewsOf(built, join(layerFolder, 'built')),
      ...viewsOf(installed, layerFolder),
      ...viewsOf(base.copies, join(layerFolder, 'copies')),
    ],
    env: Object.assign({}, registries?.env, setup.env, ...check.map(({ env }) => env)),
    programs: base.programs,
    network: registries?.network,
    secrets: base.copies.secrets,
    withServices: (body) => withServices(base, base.tree, body),
  };
}

/** Every lane asks anew, so it asks only about the languages that the project uses. */
async function laneAccess({ context, commit, policy, tree, list }: Base): Promise<RegistryAccess> {
  return accessTo(await context.registriesFor(commit, [...(await list(tree)).keys()]), policy.setup.hosts);
}
