import type { CommitId } from '../kernel/git/repository.ts';
import type { Mount } from '../sandbox/grant.ts';
import { openBase } from './run/base.ts';
import { install, viewsOf } from './setup/install.ts';
import type { JudgeContext } from './verdict.ts';

/** What a lane needs to run the checks itself. */
export interface LaneSetup {
  /** Throwaway views of setup's outputs, to follow the mount of WORKDIR. What is written goes to `layerFolder`. */
  mounts(layerFolder: string): Mount[];
  env: Record<string, string>;
  programs: string[];
}

export async function laneSetupFor(commit: CommitId, context: JudgeContext): Promise<LaneSetup> {
  const base = await openBase(commit, context);
  const installed = await install(base, base.tree);
  return {
    mounts: (layerFolder) => viewsOf(installed, layerFolder),
    env: Object.assign({}, base.policy.setup.env, ...base.policy.check.map(({ env }) => env)),
    programs: base.programs,
  };
}
