import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { withScratch } from '../../kernel/scratch.ts';
import { writeTree } from '../../kernel/tree.ts';
import { variablesFor } from '../../languages/languages.ts';
import { DEFAULT_LIMITS, type Grant, WORKDIR } from '../../sandbox/grant.ts';
import type { Finished } from '../../sandbox/sandbox.ts';
import { errorCode, messageOf } from '../../util/errors.ts';
import { install, viewsOf } from '../setup/install.ts';
import type { Checker, TestTree } from './checker.ts';
import { runWithRoom } from './disk.ts';

/** A fresh copy of a tree with throwaway views of what setup installed. It has no network. */
export interface CheckFolder {
  folder: string;
  grant: Grant;
  /** Runs a shell command there, in a sandbox of its own. */
  shell(script: string): Promise<Finished>;
}

export async function withCheckFolder<T>(
  checker: Checker,
  tree: TestTree,
  body: (space: CheckFolder) => Promise<T>,
): Promise<T> {
  const { project } = checker.context;
  const installed = await install(checker, tree.git);
  return withScratch('workspace', async (scratch) => {
    const folder = join(scratch, 'tree');
    mkdirSync(folder);
    await writeTree(project, { ...tree, base: checker.baseTree }, folder);
    const grant: Grant = {
      mounts: [{ access: 'write', source: folder, target: WORKDIR }, ...viewsOf(installed, join(scratch, 'layers'))],
      cwd: WORKDIR,
      // With CI set, runners neither watch for changes nor write the snapshots that they should compare.
      env: { CI: 'true', ...variablesFor('checks'), ...checker.policy.setup.env },
      programs: checker.programs,
      limits: { ...DEFAULT_LIMITS, seconds: 1800, memoryMb: 8192, diskMb: checker.policy.limits.disk_mb },
    };
    const shell = (script: string) => runWithRoom(checker.context, ['sh', '-c', script], grant).catch(blamedOnTree);
    return body({ folder, grant, shell });
  });
}

/** A link where setup's outputs belong is the tree's fault, and not the machine's. */
export function blamedOnTree(error: unknown): Finished {
  if (errorCode(error) !== 'mount-blocked') throw error;
  return { ending: { kind: 'exited', code: 1 }, stdout: '', stderr: messageOf(error) };
}
