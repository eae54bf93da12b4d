// The one place where the judge is given what it needs of a project. It can reach nothing else.
// Modules and pipelines are loaded late, since most repositories have no pipeline and most commands judge nothing.

import type { JudgeContext, JudgeHooks } from '../judge/verdict.ts';
import { readFileAt } from '../kernel/git/trees.ts';
import { homePath } from '../kernel/home.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { trustedPolicyAt } from '../kernel/trust/trusted.ts';
import { findRegistries } from '../sandbox/registries.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { stampOf } from '../sandbox/tools.ts';
import { findCopies } from './copies.ts';
import { trimSetupCache } from './trim.ts';

export function judgeContext(project: Project, sandbox: Sandbox, { signal, onStep }: JudgeHooks = {}): JudgeContext {
  const repository = requireRepository(project).withoutWorkTree();
  return {
    repository,
    store: project.store,
    sandbox,
    cache: {
      memo: project.memo,
      runs: project.memo,
      stampOf,
      installs: homePath('cache', 'setup', project.id),
      trimInstalls: (limits) => trimSetupCache(project, limits),
      lockPath: (name) => project.lockPath(name),
      underWay: new Map(),
    },
    signal,
    onStep,
    policyAt: (base) => trustedPolicyAt(project, base),
    async registriesFor(base, paths) {
      // On a feature branch, the policy is not the base's own.
      const { setup } = await this.policyAt(base);
      return findRegistries((path) => readFileAt(repository, base, path), setup.run, paths);
    },
    copiesFor: (base, paths) => findCopies(requireRepository(project), base, paths),
    modulePaths: async (base, context) => (await import('../modules/change.ts')).modulePaths(base, context),
    async judgeModules(change, context) {
      const host = async () => (await import('../modules/host.ts')).moduleHost(project, change.policy, sandbox);
      return (await import('../modules/change.ts')).judgeModules(change, context, host);
    },
    async runPipeline(check, context) {
      const { Environments } = await import('../modules/run/environments.ts');
      const { judgedModules } = await import('../modules/judged.ts');
      const modules = judgedModules(check, context, new Environments(project, check.policy, sandbox));
      return (await import('../pipeline/as-check.ts')).runAsCheck(check, context, modules.call).finally(modules.close);
    },
  };
}
