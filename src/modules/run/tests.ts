import { runSuite, type SuiteResult } from '../../judge/suite.ts';
import type { Reason } from '../../kernel/reason.ts';
import type { Files } from '../../kernel/tree.ts';
import { DEFAULT_LIMITS } from '../../sandbox/grant.ts';
import { runToEnd, succeeded } from '../../sandbox/sandbox.ts';
import { AssayError } from '../../util/errors.ts';
import { type Module, runnableFiles } from '../read/module.ts';
import { loadFaults } from './conform.ts';
import { equip } from './equip.ts';
import { calleesFor } from './instance.ts';
import { needsOf, type RunContext } from './runtime.ts';

/** Hands one set of tests to the judge of tasks, in a tree that holds no other set. */
export async function runTests(
  module: Module,
  tests: Files,
  audience: Reason['audience'],
  context: RunContext,
): Promise<SuiteResult> {
  const { test, limits } = module.toolchain;
  const { sandbox, resolve } = await testBench(module, context);
  const suite = {
    command: resolve(test),
    tree: { files: { ...runnableFiles(module), ...tests } },
    tests: Object.keys(tests),
    limits: { ...DEFAULT_LIMITS, ...limits },
    audience,
  };
  const result = await runSuite(suite, { ...context, sandbox });
  if (result.reasons.some(({ code }) => code === 'check-failed')) await requireRunner(module, context);
  if (result.check.kind !== 'exit-code' || result.reasons.length > 0) return result;
  // An exit code cannot tell tests that passed from an implementation that ended them as it loaded.
  return { ...result, reasons: await loadFaults(module, context) };
}

async function testBench(module: Module, context: RunContext) {
  const { sandbox, resolve } = await context.environments.for(needsOf(module));
  const equipment = { isForTests: true, openCallees: () => calleesFor(module, context) };
  return { resolve, sandbox: await equip(await sandbox(), module, context, equipment) };
}

/**
 * A Python without pytest is the machine's fault. As a refusal it would still be a hit once pytest was installed.
 * It is asked with no file of the module in sight, so that the implementation cannot fake the answer.
 */
export async function requireRunner(module: Module, context: RunContext): Promise<void> {
  const { toolchain, contract } = module;
  const { sandbox, resolve } = await testBench(module, context);
  const at = toolchain.test.findIndex((word, index, words) => word === '-m' && words[index + 1] === 'pytest');
  if (at < 1 || Object.keys(contract.tests).length === 0) return;
  const command = resolve([...toolchain.test.slice(0, at), '-c', 'import pytest']);
  const grant = { mounts: [], cwd: '/tmp', env: {}, programs: command.slice(0, 1), limits: DEFAULT_LIMITS };
  if (succeeded((await runToEnd(sandbox, command, grant, { signal: context.signal })).ending)) return;
  const message = `The module's tests need pytest, which ${command[0]} cannot import in a sandbox.`;
  const hint = "Install it, lock it in the module's requirements.txt, or name an `image` in toolchain.json.";
  throw new AssayError('no-toolchain', message, { hint });
}
