import type { CommitId } from '../kernel/git/repository.ts';
import type { Mount } from '../sandbox/grant.ts';
import { Checker } from './run/checker.ts';
import { install, viewsOf } from './setup/install.ts';
import type { JudgeContext } from './verdict.ts';

/** What a lane needs to run the checks itself. */
export interface LaneSetup {
  /** Throwaway views of setup's outputs, to follow the mount of WORKDIR. What is written goes to `layerFolder`. */
  mounts(layerFolder: string): Mount[];
  env: Record<string, string>;
  programs: string[];
}

export async function laneSetupFor(base: CommitId, context: JudgeContext): Promise<LaneSetup> {
  const checker = await Checker.open(base, context);
  const installed = await install(checker, checker.tree);
  return {
    mounts: (layerFolder) => viewsOf(installed, layerFolder),
    env: Object.assign({}, checker.policy.setup.env, ...checker.policy.check.map(({ env }) => env)),
    programs: checker.programs,
  };
}
