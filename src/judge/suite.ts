// A module's tests: the same reading per test, and the same tripwire, on stored files and with no git.
import { basename } from 'node:path';
import type { RunnerName } from '../kernel/policy/checks.ts';
import type { Reason } from '../kernel/reason.ts';
import type { CheckEvidence, StepEvidence } from '../kernel/receipts/evidence.ts';
import { withScratch } from '../kernel/scratch.ts';
import { type Files, type Tree, writeFiles } from '../kernel/tree.ts';
import { type Limits, WORKDIR } from '../sandbox/grant.ts';
import { execute, sourcesIn } from './run/execute.ts';
import { brokeDown, countsOf, Results } from './run/results.ts';
import { skipped, stepEvidence, unavailable } from './steps/evidence.ts';
import { aboutBreakdown, abridged, refusal } from './steps/reasons.ts';
import { newFailures } from './steps/regressions.ts';
import { requireAllPass } from './steps/required.ts';
import { springTripwire } from './steps/tripwire.ts';
import type { JudgeContext } from './verdict.ts';

export interface Suite {
  command: string[];
  /** Only its `files` are used. They are mounted read-only. */
  tree: Tree;
  /** The paths in the tree of the tests and their helpers. */
  tests: string[];
  limits: Limits;
  /** Guessed from the command. Where none fits, the exit code decides. */
  runner?: RunnerName;
  audience?: Reason['audience'];
}

export interface SuiteResult {
  reasons: Reason[];
  check: CheckEvidence;
  tripwire: StepEvidence;
}

type Context = Pick<JudgeContext, 'project' | 'sandbox' | 'signal'>;

/** Two runs where all is well: the tests, and the tripwire. */
export async function runSuite(suite: Suite, context: Context): Promise<SuiteResult> {
  const { tree, tests, audience = 'anyone', runner = guessRunner(suite.command) } = suite;
  const { store } = context.project;
  const files = tree.files ?? {};
  const runAs = (lone: string | undefined, altered?: Files) =>
    runOn({ ...files, ...altered }, { ...suite, runner }, lone, context);
  let lone = runner === 'node' ? loneFile(suite) : undefined;
  let results = await runAs(lone);
  if (lone && results.runs.some(({ ending }) => ending.kind === 'exited' && ending.code !== 0)) {
    // The runner's own process is what explains a file that does not load.
    lone = undefined;
    results = await runAs(lone);
  }
  const run = (altered?: Files) => runAs(lone, altered);
  const sources = new Map(
    tests.flatMap((path) => (files[path] ? [[path, String(store.get(files[path].digest))]] : [])),
  );

  const reasons = results.runs.filter(brokeDown).map(aboutBreakdown);
  if (runner && reasons.length === 0) reasons.push(...(await faultsOf(results, sources)));
  const deciding = new Map([...sources].filter(([path]) => results.files.has(path)));
  const wire = () => springTripwire({ sources: deciding, store, passed: results, rerun: run });
  const tripwire =
    reasons.length > 0
      ? skipped('the tests failed')
      : runner
        ? await wire()
        : unavailable('the test command has no known runner');
  const counts = runner
    ? countsOf(results.tests)
    : { passed: Number(reasons.length === 0), failed: reasons.length, skipped: 0 };
  return {
    reasons: [...abridged(reasons), ...tripwire.reasons].map((reason) => ({ ...reason, audience })),
    check: { name: 'tests', runner: runner ?? 'exit-code', kind: runner ? 'in-process' : 'exit-code', ...counts },
    tripwire: stepEvidence('tripwire', tripwire),
  };
}

async function faultsOf(results: Results, sources: Map<string, string>): Promise<Reason[]> {
  const failures = newFailures(new Results([]), results);
  if (failures.length > 0) return failures;
  // A skip that the file itself asks for is its author's choice. Any other came from the code under test.
  const isAuthored = ({ code, where }: Reason) =>
    code === 'test-skipped' && /skip|todo|xfail/i.test(sources.get(where?.file ?? '') ?? '');
  const reasons = (await requireAllPass('test-failed', { sources, results })).filter((reason) => !isAuthored(reason));
  const ranAny = results.tests.some(({ status, file }) => status === 'passed' && sources.has(file));
  return reasons.length > 0 || ranAny ? reasons : [refusal('no-tests', 'The test command ran no test at all.')];
}

function runOn(files: Files, suite: Suite, lone: string | undefined, context: Context): Promise<Results> {
  const { command, runner, limits } = suite;
  return withScratch('suite', async (folder) => {
    writeFiles(context.project.store, files, folder);
    const mounts = [{ access: 'read', source: folder, target: WORKDIR } as const];
    const env = { CI: 'true', PYTHONDONTWRITEBYTECODE: '1', ...(lone && { ASSAY_LONE_FILE: '1' }) };
    const grant = { mounts, cwd: WORKDIR, env, programs: command.slice(0, 1), limits };
    const argv = lone ? [...command.slice(0, 1), lone] : runner === 'node' ? expanded(suite) : command;
    const sources = sourcesIn(folder, Object.keys(files), runner);
    return new Results([await execute({ name: 'tests', command: argv, runner, folder, sources, grant }, context)]);
  });
}

/** For one file, a plain `node --test` only starts a second Node to run it, which doubles the cost. */
function loneFile(suite: Suite): string | undefined {
  const [program = '', flag, file = '', ...more] = expanded(suite);
  const isPlain = basename(program) === 'node' && flag === '--test' && more.length === 0;
  return isPlain && suite.tests.includes(file.replace(/^\.\//, '')) ? file : undefined;
}

function expanded({ command, tests }: Suite): string[] {
  return command.flatMap((word, index) => (index > 0 && filesIn(word, tests)) || word);
}

/** Since version 21, `node --test` takes no folder. */
function filesIn(folder: string, tests: string[]): string[] | undefined {
  const prefix = `${folder.replace(/^\.\/|\/+$/g, '')}/`;
  const scripts = tests.filter((path) => path.startsWith(prefix) && /\.[cm]?js$/.test(path));
  const named = scripts.filter((path) => /^test[-.]|[._-](test|spec)\.\w+$/.test(basename(path)));
  return scripts.length > 0 ? (named.length > 0 ? named : scripts).map((path) => `./${path}`) : undefined;
}

function guessRunner(command: string[]): RunnerName | undefined {
  const words = command.flatMap((word) => word.split(/\s+/)).map((word) => basename(word));
  if (words.includes('--test')) return 'node';
  if (words.includes('go') && words.includes('test')) return 'go';
  return (['pytest', 'vitest', 'jest', 'mocha'] as const).find((name) => words.includes(name));
}
