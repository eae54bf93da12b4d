import { join } from 'node:path';
import type { Policy } from '../kernel/policy/policy.ts';
import type { Project } from '../kernel/project.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { ModuleHost } from './change.ts';
import { Environments } from './run/environments.ts';
import { record, standing } from './verify/admit.ts';

/** Enters a task's verdicts in the ledger, so that the next build is a hit. Nothing goes live. */
export function moduleHost(project: Project, policy: Policy, sandbox: Sandbox): ModuleHost {
  return {
    environments: new Environments(project, policy, sandbox),
    onVerdict(path, candidate, verdict, runtime) {
      const workspace = { project, path, root: join(project.root, path) };
      if (!standing(candidate, workspace, runtime)) record(candidate, verdict, workspace, runtime);
    },
  };
}
