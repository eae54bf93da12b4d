import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { withScratch } from '../../kernel/scratch.ts';
import { writeTree } from '../../kernel/tree.ts';
import { variablesFor } from '../../languages/languages.ts';
import { DEFAULT_LIMITS, type Grant, WORKDIR } from '../../sandbox/grant.ts';
import type { Finished } from '../../sandbox/sandbox.ts';
import { errorCode, messageOf } from '../../util/errors.ts';
import { install, viewsOf } from '../setup/install.ts';
import type { Base } from './base.ts';
import { runWithRoom } from './disk.ts';
import type { TestTree } from './trees.ts';

/** A fresh copy of a tree with throwaway views of what setup installed. It has no network. */
export interface CheckFolder {
  folder: string;
  grant: Grant;
  /** Runs a shell command there, in a sandbox of its own. */
  shell(script: string): Promise<Finished>;
}

export async function withCheckFolder<T>(
  base: Base,
  tree: TestTree,
  body: (space: CheckFolder) => Promise<T>,
): Promise<T> {
  const installed = await install(base, tree.git);
  return withScratch('workspace', async (scratch) => {
    const folder = join(scratch, 'tree');
    mkdirSync(folder);
    await writeTree(base.context, { ...tree, base: base.baseTree }, folder);
    const grant: Grant = {
      mounts: [{ access: 'write', source: folder, target: WORKDIR }, ...viewsOf(installed, join(scratch, 'layers'))],
      cwd: WORKDIR,
      // With CI set, runners neither watch for changes nor write the snapshots that they should compare.
      env: { CI: 'true', ...variablesFor('checks'), ...base.policy.setup.env },
      programs: base.programs,
      limits: { ...DEFAULT_LIMITS, seconds: 1800, memoryMb: 8192, diskMb: base.policy.limits.disk_mb },
    };
    const shell = (script: string) => runWithRoom(base.context, ['sh', '-c', script], grant).catch(blamedOnTree);
    return body({ folder, grant, shell });
  });
}

/** A link where setup's outputs belong is the tree's fault, and not the machine's. */
export function blamedOnTree(error: unknown): Finished {
  if (errorCode(error) !== 'mount-blocked') throw error;
  return { ending: { kind: 'exited', code: 1 }, stdout: '', stderr: messageOf(error) };
}
