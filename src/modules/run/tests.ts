import { runSuite, type SuiteResult } from '../../judge/suite.ts';
import type { Reason } from '../../kernel/reason.ts';
import type { Files } from '../../kernel/tree.ts';
import { DEFAULT_LIMITS } from '../../sandbox/grant.ts';
import { type Module, runnableFiles } from '../module.ts';
import type { VerifyContext } from '../verify.ts';

/** Hands one set of tests to the judge of tasks, in a tree that holds no other set. */
export async function runTests(
  module: Module,
  tests: Files,
  audience: Reason['audience'],
  { project, place, signal }: VerifyContext,
): Promise<SuiteResult> {
  const { test, limits } = module.toolchain;
  const suite = {
    command: place.resolve(test),
    tree: { files: { ...runnableFiles(module), ...tests } },
    tests: Object.keys(tests),
    limits: { ...DEFAULT_LIMITS, ...limits },
    audience,
  };
  const result = await runSuite(suite, { project, sandbox: await place.sandbox(), signal });
  if (result.check.kind !== 'exit-code' || result.reasons.length > 0) return result;
  // An exit code cannot tell tests that passed from an implementation that ended them as it loaded.
  const { loadFaults } = await import('./conform.ts');
  return { ...result, reasons: await loadFaults(module, { store: project.store, place, signal }) };
}
