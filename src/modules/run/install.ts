import { existsSync, mkdirSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { accessTo } from '../../judge/setup/access.ts';
import { keepOutputs, runInstall, SETUP_LIMITS } from '../../judge/setup/install.ts';
import { digestOf } from '../../kernel/digest.ts';
import { homePath } from '../../kernel/home.ts';
import type { Project } from '../../kernel/project.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { type Files, writeFiles } from '../../kernel/tree.ts';
import { type Grant, WORKDIR } from '../../sandbox/grant.ts';
import { findRegistries } from '../../sandbox/registries.ts';
import { withLock } from '../../util/locks.ts';
import type { PackageManager } from '../formats/packages.ts';
import type { Environment } from './runtime.ts';

/** Installs as `[setup]` does: in a sandbox that reaches the user's registries. It sees no code of the module. */
export async function installPackages(
  project: Project,
  environment: Omit<Environment, 'install'>,
  { command, folder: output, files: [lock] }: PackageManager,
  files: Files,
  signal?: AbortSignal,
): Promise<string> {
  const key = digestOf({ command, files, runtime: { ...environment.runtime, packages: undefined } });
  // Apart from the project's own installs, of which only the latest few are kept.
  const folder = homePath('cache', 'setup', `${project.id}-modules`, key);
  const install = async (scratch: string) => {
    const [work, kept] = [join(scratch, 'work'), join(scratch, 'kept')];
    for (const path of [work, kept]) mkdirSync(path, { mode: 0o700 });
    writeFiles(project.store, files, work);
    const { mounts, env, network } = accessTo(await findRegistries());
    const grant: Grant = {
      mounts: [{ access: 'write', source: work, target: WORKDIR }, ...mounts(join(scratch, 'home'))],
      cwd: WORKDIR,
      ...{ env, network, limits: SETUP_LIMITS },
    };
    const context = { sandbox: await environment.sandbox(), signal };
    const advice = "A module's packages must come from your own registry.";
    await runInstall(context, environment.resolve(command), grant, `The install of ${lock}`, advice);
    // A lock may hold packages for other platforms alone.
    mkdirSync(join(work, output), { recursive: true });
    keepOutputs(work, [output], kept);
    renameSync(kept, folder);
  };
  const once = async () => existsSync(folder) || withScratch('packages', install);
  if (!existsSync(folder)) await withLock(`${folder}.lock`, once, signal);
  // Tells garbage collection that it is in use.
  utimesSync(folder, new Date(), new Date());
  return join(folder, 'files', output);
}
