import { existsSync, mkdirSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../kernel/digest.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { writeTree } from '../../kernel/tree.ts';
import { allOf, variablesFor } from '../../languages/languages.ts';
import { DEFAULT_LIMITS, type Grant, type Mount, WORKDIR } from '../../sandbox/grant.ts';
import type { Finished } from '../../sandbox/sandbox.ts';
import { errorCode, messageOf } from '../../util/errors.ts';
import { removeFolder } from '../../util/files.ts';
import { withLock } from '../../util/locks.ts';
import { folderOf, inFolder } from '../../util/shell.ts';
import { install, viewsOf } from '../setup/install.ts';
import type { Base } from './base.ts';
import { baseBuildOf } from './base-build.ts';
import { type BaseBuild, startFrom } from './built-tree.ts';
import { runWithRoom } from './disk.ts';
import type { TestTree } from './trees.ts';

/** A fresh copy of a tree with throwaway views of what setup installed. It has no network. */
export interface CheckFolder {
  tree: TestTree;
  folder: string;
  grant: Grant;
  /** Runs a shell command there, in a sandbox of its own. */
  shell(script: string, env?: Record<string, string>): Promise<Finished>;
  /** Drops what runs have added to the base's build. */
  forgetBuild(): Promise<void>;
}

const BUILD_CACHES = '/assay-cache';

export async function withCheckFolder<T>(
  base: Base,
  tree: TestTree,
  body: (space: CheckFolder) => Promise<T>,
): Promise<T> {
  const source = await filledBuildCaches(base);
  const view = (layer: string): Mount[] =>
    source ? [{ access: 'copy-on-write', source, target: BUILD_CACHES, layer }] : [];
  return layOut(base, tree, view, body, await builtBase(base));
}

/** What does not build here is built by each run, as it would be with nothing to start from. */
export function builtBase(base: Base): Promise<BaseBuild | undefined> {
  return baseBuildOf(base, (scripts, { prepare, keep }) =>
    layOut(
      base,
      { git: base.tree },
      () => [],
      async ({ folder, shell }) => {
        prepare(folder);
        for (const { run, env } of scripts) if ((await shell(run, env)).ending.kind !== 'exited') return;
        keep(folder);
      },
    ),
  );
}

async function layOut<T>(
  base: Base,
  tree: TestTree,
  cacheMounts: (layer: string) => Mount[],
  body: (space: CheckFolder) => Promise<T>,
  built?: BaseBuild,
): Promise<T> {
  const installed = await install(base, tree.git);
  return withScratch('workspace', async (scratch) => {
    const folder = join(scratch, 'tree');
    mkdirSync(folder);
    await writeTree(base.context, { ...tree, ...base.checkout }, folder);
    const builds = join(scratch, 'layers', 'built');
    const caches = buildCachesOf(base).map(({ variable }) => [variable, `${BUILD_CACHES}/${variable}`]);
    const grant: Grant = {
      mounts: [
        { access: 'write', source: folder, target: WORKDIR },
        ...viewsOf(await startFrom(built, base, tree, folder), builds),
        ...viewsOf(installed, join(scratch, 'layers')),
        ...viewsOf(base.copies, join(scratch, 'layers', 'copies')),
        ...cacheMounts(join(scratch, 'layers', 'build')),
      ],
      cwd: WORKDIR,
      // With CI set, runners neither watch for changes nor write the snapshots that they should compare.
      env: { CI: 'true', ...variablesFor('checks'), ...Object.fromEntries(caches), ...base.policy.setup.env },
      programs: base.programs,
      limits: { ...DEFAULT_LIMITS, seconds: 1800, memoryMb: 8192, diskMb: base.policy.limits.disk_mb },
    };
    const shell = (script: string, env = {}) =>
      runWithRoom(base.context, ['sh', '-c', script], { ...grant, env: { ...grant.env, ...env } }).catch(blamedOnTree);
    return body({ tree, folder, grant, shell, forgetBuild: () => removeFolder(builds) });
  });
}

function buildCachesOf({ machine }: Base) {
  return allOf(({ toolchain }) => toolchain?.buildCache).filter(({ tool }) => tool in machine.toolchain);
}

/** Only the compiler ever writes there, given a base. Each run gets a throwaway view, so no judged code can poison it. */
async function filledBuildCaches(base: Base): Promise<string | undefined> {
  const projects = [...new Set(base.policy.check.map(({ run }) => folderOf(run)))];
  const fills = buildCachesOf(base).flatMap(({ fill }) => projects.map((folder) => `(${inFolder(folder, fill)})`));
  if (fills.length === 0) return undefined;
  const { machine, stamps, tree, context } = base;
  const installed = await install(base, tree);
  const folder = join(
    context.cache.installs,
    digestOf({ fills, machine, stamps, installed, env: base.policy.setup.env }),
  );
  const fill = () =>
    withScratch('build-cache', async (scratch) => {
      const source = join(scratch, 'cache');
      mkdirSync(source, { mode: 0o700 });
      const mounts = (): Mount[] => [{ access: 'write', source, target: BUILD_CACHES }];
      // What does not compile here is compiled by each run, as it would be with no cache.
      await layOut(base, { git: tree }, mounts, ({ shell }) => shell(fills.join('; ')));
      renameSync(source, folder);
    });
  if (!existsSync(folder)) await withLock(`${folder}.lock`, async () => existsSync(folder) || fill(), context.signal);
  // Tells garbage collection that it is in use.
  utimesSync(folder, new Date(), new Date());
  return folder;
}

/** A link where setup's outputs belong is the tree's fault, and not the machine's. */
export function blamedOnTree(error: unknown): Finished {
  if (errorCode(error) !== 'mount-blocked') throw error;
  return { ending: { kind: 'exited', code: 1 }, stdout: '', stderr: messageOf(error) };
}
