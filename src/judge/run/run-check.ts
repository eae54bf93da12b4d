import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readFileAt } from '../../kernel/git/trees.ts';
import type { Check } from '../../kernel/policy/checks.ts';
import { describeForAgent } from '../../kernel/reason.ts';
import { RUNNER } from '../../languages/runners.ts';
import { succeeded } from '../../sandbox/sandbox.ts';
import { AssayError, orElse } from '../../util/errors.ts';
import { folderOf } from '../../util/shell.ts';
import { runningMs } from '../../util/timers.ts';
import { SetupFailed } from '../setup/install.ts';
import { withServices } from '../setup/services.ts';
import type { Base } from './base.ts';
import { blamedOnTree, type CheckFolder, withCheckFolder } from './check-folder.ts';
import { execute, sourcesIn } from './execute.ts';
import { keepingHooks } from './inline-variables.ts';
import { type Run, runOf } from './results.ts';
import type { TestTree } from './trees.ts';

/** Builds a fresh copy of the tree and runs one check on it. Nothing that it writes reaches another run. */
export async function runCheck(base: Base, tree: TestTree, check: Check): Promise<Run> {
  if (!check.run) return runPipeline(base, tree, check);
  const paths = [...(await base.list(tree.git)).keys(), ...Object.keys(tree.files ?? {})];
  return withCheckFolder(base, tree, (space) => runCheckIn(base, space, paths, check)).catch((error): Run => {
    // Where setup builds the project's source, it fails on a tree that is meant to fail, as a build would.
    if (!(error instanceof SetupFailed)) throw error;
    const finished = { ending: { kind: 'exited', code: 1 }, stdout: error.message, stderr: error.detail } as const;
    return { ...runOf(check.name, finished), stage: 'build' };
  });
}

/** Builds and checks a folder that holds these paths, and nothing that a run has left. */
export async function runCheckIn(base: Base, space: CheckFolder, paths: string[], check: Check): Promise<Run> {
  const { folder, grant, shell } = space;
  const { name, run: script = '', runner, report } = check;
  const started = runningMs();
  const sources = sourcesIn(folder, paths, runner, folderOf(script));
  const rewritten = watchFiles(folder, runner ? paths.filter(base.isTest) : []);
  const built = base.policy.setup.build ? await shell(base.policy.setup.build) : undefined;
  if (built && !succeeded(built.ending)) return { ...runOf(name, built), stage: 'build' };

  const limits = { ...grant.limits, seconds: check.timeout, memoryMb: check.memory_mb, diskMb: check.disk_mb };
  const own = { ...grant, env: { ...grant.env, ...check.env }, limits };
  const command = ['sh', '-c', runner ? keepingHooks(script, RUNNER[runner]) : script];
  const execution = { name, command, runner, report, folder, sources, grant: own };
  const run = await withServices(base, space.tree.git, (sandbox) =>
    execute(execution, { ...base.context, sandbox }).catch((error) => runOf(name, blamedOnTree(error))),
  );
  return { ...run, rewritten: rewritten(), seconds: (runningMs() - started) / 1000 };
}

/** Goes by the time of change, which code that puts the old bytes back cannot reset. */
function watchFiles(folder: string, paths: string[]): () => string[] {
  const stampOf = (path: string) => {
    return orElse(() => lstatSync(join(folder, path), { bigint: true }).ctimeNs);
  };
  const before = paths.map(stampOf);
  return () => paths.filter((path, index) => stampOf(path) !== before[index]);
}

async function runPipeline(base: Base, tree: TestTree, check: Check): Promise<Run> {
  const { name, pipeline: file = '' } = check;
  const source = await readFileAt(base.repository, base.commit, file);
  if (!source) throw new AssayError('no-such-file', `The check "${name}" names ${file}, which the base does not have.`);
  const reasons = await base.context.runPipeline(
    { base: base.commit, file, source, check, policy: base.policy, tree: { ...tree, ...base.checkout } },
    base.context,
  );
  const fault = reasons.find(({ outcome }) => outcome === 'error');
  if (fault) throw new AssayError(fault.code, fault.message, { hint: fault.detail });
  const ending = { kind: 'exited', code: reasons.length > 0 ? 1 : 0 } as const;
  return runOf(name, { ending, stdout: describeForAgent(reasons), stderr: '' });
}
