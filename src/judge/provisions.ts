import type { CommitId } from '../kernel/git/repository.ts';
import type { Mount } from '../sandbox/grant.ts';
import { Lab } from './run/lab.ts';
import { install, viewsOf } from './setup/install.ts';
import type { JudgeContext } from './verdict.ts';

/** What a lane needs to run the checks itself. */
export interface Provisions {
  /** Throwaway views of setup's outputs, to follow the mount of WORKDIR. What is written goes to `layerFolder`. */
  mounts(layerFolder: string): Mount[];
  env: Record<string, string>;
  programs: string[];
}

export async function provisionsFor(base: CommitId, context: JudgeContext): Promise<Provisions> {
  const lab = await Lab.open(base, context);
  const installed = await install(lab, lab.tree);
  return {
    mounts: (layerFolder) => viewsOf(installed, layerFolder),
    env: Object.assign({}, lab.policy.setup.env, ...lab.policy.check.map(({ env }) => env)),
    programs: lab.programs,
  };
}
