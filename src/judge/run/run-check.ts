import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readFileAt } from '../../kernel/git/trees.ts';
import type { Check } from '../../kernel/policy/checks.ts';
import { describeForAgent } from '../../kernel/reason.ts';
import { succeeded } from '../../sandbox/sandbox.ts';
import { AssayError, orElse } from '../../util/errors.ts';
import { runningMs } from '../../util/timers.ts';
import { SetupFailed } from '../setup/install.ts';
import { blamedOnTree, withCheckFolder } from './check-folder.ts';
import type { Checker, TestTree } from './checker.ts';
import { execute, sourcesIn } from './execute.ts';
import { type Run, runOf } from './results.ts';

/** Builds a fresh copy of the tree and runs one check on it. Nothing that it writes reaches another run. */
export async function runCheck(checker: Checker, tree: TestTree, check: Check): Promise<Run> {
  const { name, run: script, runner, report } = check;
  if (!script) return runPipeline(checker, tree, check);
  const paths = [...(await checker.list(tree.git)).keys(), ...Object.keys(tree.files ?? {})];
  return withCheckFolder(checker, tree, async ({ folder, grant, shell }): Promise<Run> => {
    const started = runningMs();
    const sources = sourcesIn(folder, paths, runner);
    const rewritten = watchFiles(folder, runner ? paths.filter(checker.isTest) : []);
    const built = checker.policy.setup.build ? await shell(checker.policy.setup.build) : undefined;
    if (built && !succeeded(built.ending)) return { ...runOf(name, built), stage: 'build' };

    const limits = { ...grant.limits, seconds: check.timeout, memoryMb: check.memory_mb, diskMb: check.disk_mb };
    const own = { ...grant, env: { ...grant.env, ...check.env }, limits };
    const execution = { name, command: ['sh', '-c', script], runner, report, folder, sources, grant: own };
    const run = await execute(execution, checker.context).catch((error) => runOf(name, blamedOnTree(error)));
    return { ...run, rewritten: rewritten(), seconds: (runningMs() - started) / 1000 };
  }).catch((error): Run => {
    // Where setup builds the project's source, it fails on a tree that is meant to fail, as a build would.
    if (!(error instanceof SetupFailed)) throw error;
    const finished = { ending: { kind: 'exited', code: 1 }, stdout: error.message, stderr: error.detail } as const;
    return { ...runOf(name, finished), stage: 'build' };
  });
}

/** Goes by the time of change, which code that puts the old bytes back cannot reset. */
function watchFiles(folder: string, paths: string[]): () => string[] {
  const stampOf = (path: string) => {
    return orElse(() => lstatSync(join(folder, path), { bigint: true }).ctimeNs);
  };
  const before = paths.map(stampOf);
  return () => paths.filter((path, index) => stampOf(path) !== before[index]);
}

async function runPipeline(checker: Checker, tree: TestTree, check: Check): Promise<Run> {
  const { name, pipeline: file = '' } = check;
  const source = await readFileAt(checker.repository, checker.base, file);
  if (!source) throw new AssayError('no-such-file', `The check "${name}" names ${file}, which the base does not have.`);
  const reasons = await checker.context.extensions?.runPipeline?.(
    { base: checker.base, file, source, check, policy: checker.policy, tree: { ...tree, base: checker.baseTree } },
    checker.context,
  );
  if (!reasons) throw new AssayError('no-pipelines', `The check "${name}" is a pipeline, and this judge runs none.`);
  const fault = reasons.find(({ outcome }) => outcome === 'error');
  if (fault) throw new AssayError(fault.code, fault.message, { hint: fault.detail });
  const ending = { kind: 'exited', code: reasons.length > 0 ? 1 : 0 } as const;
  return runOf(name, { ending, stdout: describeForAgent(reasons), stderr: '' });
}
