// A module's tests: the same reading per test, and the same tripwire, on stored files and with no git.

import { isDeepStrictEqual } from 'node:util';
import { type Reason, refusal } from '../kernel/reason.ts';
import type { CheckEvidence, StepEvidence } from '../kernel/receipts/evidence.ts';
import { withScratch } from '../kernel/scratch.ts';
import { type Files, type Tree, writeFiles } from '../kernel/tree.ts';
import { variablesFor } from '../languages/languages.ts';
import { type TestCommand, testCommandOf, withoutParent } from '../languages/runners.ts';
import { asksToSkip } from '../rules/edits/skips.ts';
import { type Grant, type Limits, WORKDIR } from '../sandbox/grant.ts';
import { inTurn, type Turns } from '../util/in-turn.ts';
import { execute, sourcesIn } from './run/execute.ts';
import { brokeDown, countsOf, Results } from './run/results.ts';
import { skipped, stepEvidence, unavailable } from './steps/evidence.ts';
import { aboutBreakdown, abridged } from './steps/reasons.ts';
import { newFailures } from './steps/regressions.ts';
import { requireAllPass } from './steps/required.ts';
import { alterAll, springTripwire } from './steps/tripwire.ts';
import type { JudgeContext } from './verdict.ts';

export interface Suite {
  command: string[];
  /** Only its `files` are used. They are mounted read-only. */
  tree: Tree;
  /** The paths in the tree of the tests and their helpers. */
  tests: string[];
  limits: Limits;
  audience?: Reason['audience'];
}

export interface SuiteResult {
  reasons: Reason[];
  check: CheckEvidence;
  tripwire: StepEvidence;
}

type Context = Pick<JudgeContext, 'store' | 'sandbox'> & Turns;

/** Two runs where all is well: the tests, and the tripwire. */
export async function runSuite(suite: Suite, context: Context): Promise<SuiteResult> {
  const { command, tests, tree } = suite;
  const sources = new Map(
    tests.flatMap((path) => {
      const file = tree.files?.[path];
      return file ? [[path, String(context.store.get(file.digest))]] : [];
    }),
  );
  const usual = await testCommandOf(command, tests);
  const alone = withoutParent(usual, sources);
  const quick = alone && (await judgeLaunch(alone, suite, sources, context));
  return quick && isSettled(quick) ? quick : judgeLaunch(usual, suite, sources, context);
}

/** Only the runner's own process can explain a file that does not load, or that ends before it has reported. */
function isSettled({ reasons, check }: SuiteResult): boolean {
  return check.failed > 0 || reasons.every(({ code }) => ['forged-result', 'over-limit', 'no-tests'].includes(code));
}

async function judgeLaunch(
  launch: TestCommand,
  suite: Suite,
  sources: Map<string, string>,
  context: Context,
): Promise<SuiteResult> {
  const { tree, limits, audience = 'anyone' } = suite;
  const { runner } = launch;
  const { store } = context;
  const run = (altered: Files, own = context) => runOn({ ...tree.files, ...altered }, launch, limits, own);
  const test = async () => {
    const results = await run({});
    const reasons = results.runs.filter(brokeDown).map(aboutBreakdown);
    if (runner && reasons.length === 0) reasons.push(...(await faultsOf(results, sources)));
    return { results, reasons };
  };
  // One file keeps one core busy, and is known to be what the tripwire will alter. So that run need not wait.
  const runAhead = async (own: Context) => {
    if (!runner || sources.size > 1 || !own.hasIdleCore?.()) return undefined;
    const { altered, files } = await alterAll(sources, store);
    return altered.length > 0 ? { files, results: await run(files, own) } : undefined;
  };
  const [{ results, reasons }, ahead] = await inTurn(context, test, runAhead, (first) => first.reasons.length === 0);
  const rerun = async (files: Files) => (ahead && isDeepStrictEqual(ahead.files, files) ? ahead.results : run(files));
  const deciding = new Map([...sources].filter(([path]) => results.files.has(path)));
  const wire = () => springTripwire({ sources: deciding, store, passed: results, rerun });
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
  const reasons: Reason[] = [];
  for (const reason of await requireAllPass('test-failed', { sources, results })) {
    const { file = '', test = '' } = reason.where ?? {};
    // A skip that the file itself asks for is its author's choice. Any other came from the code under test.
    const isAuthored = reason.code === 'test-skipped' && (await asksToSkip(file, sources.get(file) ?? '', test));
    if (!isAuthored) reasons.push(reason);
  }
  const ranAny = results.tests.some(({ status, file }) => status === 'passed' && sources.has(file));
  return reasons.length > 0 || ranAny ? reasons : [refusal('no-tests', 'The test command ran no test at all.')];
}

function runOn(
  files: Files,
  { command, runner, env }: TestCommand,
  limits: Limits,
  context: Context,
): Promise<Results> {
  return withScratch('suite', async (folder) => {
    writeFiles(context.store, files, folder);
    const grant: Grant = {
      mounts: [{ access: 'read', source: folder, target: WORKDIR }],
      cwd: WORKDIR,
      env: { CI: 'true', ...variablesFor('modules'), ...env },
      programs: command.slice(0, 1),
      limits,
    };
    const sources = sourcesIn(folder, Object.keys(files), runner);
    return new Results([await execute({ name: 'tests', command, runner, folder, sources, grant }, context)]);
  });
}
