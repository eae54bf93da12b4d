import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { policyAt } from '../../kernel/policy/policy.ts';
import { Project, requireRepository } from '../../kernel/project.ts';
import { findTarget } from '../../kernel/target.ts';
import { type HookChange, installHooks, uninstallHooks } from '../../repo/hooks/install.ts';
import { isInside } from '../../util/files.ts';
import { type Reporting, report } from '../ui/output.ts';
import { printable } from '../ui/style.ts';

const DONE = {
  created: (path: string) => `Wrote ${path}.`,
  joined: (path: string) => `Added Assay to ${path}. What was there runs after it.`,
  wrapped: (path: string) => `Wrote ${path}. The hook that was there is now ${path}-before-assay, and runs after it.`,
  removed: (path: string) => `Took Assay out of ${path}.`,
};

export async function install(options: Reporting): Promise<void> {
  const project = await Project.open();
  const repository = requireRepository(project);
  const hooks = await installHooks(project, [process.execPath, realpathSync(process.argv[1] ?? '')]);
  const isLive = await findTarget(repository)
    .then(({ tip }) => policyAt(repository, tip))
    .then(Boolean, () => false);
  const waiting = isLive ? '' : '\nPushes are judged once the target branch has a valid assay.toml. See `assay init`.';
  report(options, { hooks }, () => (describe(project, hooks) || 'The hooks are installed already.') + waiting);
}

export async function uninstall(options: Reporting): Promise<void> {
  const project = await Project.open();
  const hooks = await uninstallHooks(project);
  report(options, { hooks }, () => describe(project, hooks) || 'No hook runs Assay.');
}

function describe({ root }: Project, hooks: HookChange[]): string {
  const shown = (path: string) => printable(isInside(path, root) ? relative(root, path) : path);
  return hooks.flatMap(({ path, change }) => (change === 'unchanged' ? [] : DONE[change](shown(path)))).join('\n');
}
