import { openChecker } from '../../judge/run/checker.ts';
import { install } from '../../judge/setup/install.ts';
import type { JudgeHooks } from '../../judge/verdict.ts';
import { judgeContext } from '../../judging/context.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import type { Project } from '../../kernel/project.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { succeeded } from '../../sandbox/sandbox.ts';
import { AssayError } from '../../util/errors.ts';
import { examinePolicy } from '../doctor/checks.ts';

/** `untried` says why none could be run. */
export type BarTrial = { failing: { name: string; output: string }[] } | { untried: string };

/** Runs these checks of the checkout's policy on the target, in a sandbox. What setup installs is kept for the first task. */
export async function tryChecks(project: Project, names: string[], hooks: JudgeHooks): Promise<BarTrial> {
  try {
    const policy = workingPolicy(project.root);
    const { value: base, message } = await examinePolicy(project.repository, policy);
    if (!base) return { untried: message };
    const checker = await openChecker(base, judgeContext(project, await openSandbox(project, policy), hooks));
    await install(checker, checker.tree);
    const checks = checker.policy.check.filter(({ name }) => names.includes(name));
    const { runs } = (await checker.run({ git: checker.tree }, checks, { step: 'linters' })).results;
    if (runs.some(({ stage }) => stage === 'build')) return { untried: 'The build fails.' };
    return {
      failing: runs.filter(({ ending }) => !succeeded(ending)).map(({ check: name, output }) => ({ name, output })),
    };
  } catch (error) {
    hooks.signal?.throwIfAborted();
    if (error instanceof AssayError) return { untried: error.message };
    throw error;
  }
}
