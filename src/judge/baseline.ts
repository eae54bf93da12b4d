// Every check runs on the base, before any agent is paid.

import type { CommitId } from '../kernel/git/repository.ts';
import type { Reason } from '../kernel/reason.ts';
import { errorReason } from '../kernel/reason.ts';
import type { CheckEvidence } from '../kernel/receipts/evidence.ts';
import { anyOf, languageOf } from '../languages/languages.ts';
import { ServiceFailed } from '../sandbox/services/instance.ts';
import { isBelow } from '../util/globs.ts';
import { withLock } from '../util/locks.ts';
import { folderOf } from '../util/shell.ts';
import type { Measured } from './cache.ts';
import type { Checker } from './run/checker.ts';
import { openChecker } from './run/checker.ts';
import { brokeDown, type FileFailure, labelOf, Results, type Run, type Test } from './run/results.ts';
import { findAbsent } from './setup/absent.ts';
import { SetupFailed } from './setup/install.ts';
import { prepare } from './setup/services.ts';
import { checkEvidence } from './steps/evidence.ts';
import { failuresIn, isKnownCheck, knownFailures, unknownFailures } from './steps/known.ts';
import { describeBreakdown, listed } from './steps/reasons.ts';
import type { JudgeContext } from './verdict.ts';

const TOLERATED = 3;
const LARGEST_STUB = 100;
const CAUSE = anyOf(({ failures }) => failures?.cause, /^[\w.]*(Error|Exception)\b.*:/);

export interface Baseline {
  /** Each has the outcome `error`. Empty where work can be judged against this base. */
  reasons: Reason[];
  /** The visible tests that fail on the base, as `known_failures` would name them. */
  failing: string[];
  /** Those of them that it does not name. */
  unknown: { test: string; cause: string }[];
  checks: CheckEvidence[];
}

export async function checkBaseline(base: CommitId, context: JudgeContext): Promise<Baseline> {
  const checker = await openChecker(base, context);
  const { reasons, results } = await measureBase(checker);
  return {
    reasons,
    failing: failuresIn(results.runs).map(labelOf),
    unknown: unknownFailures(checker.policy, results.runs).map((failure) => ({
      test: labelOf(failure),
      cause: causeOf(failure.message ?? ''),
    })),
    checks: checkEvidence(checker, results, results),
  };
}

export async function hasTestFiles(base: CommitId, context: JudgeContext): Promise<boolean> {
  return (await testFilesOf(await openChecker(base, context))).length > 0;
}

export async function measureBase(checker: Checker): Promise<Measured> {
  const { cache, signal } = checker.context;
  const begun = cache.underWay.get(checker.commit);
  // Its first asker may be cancelled, and a sound answer is cached by then. With none begun, an await would let a second begin.
  const shared = begun && (await begun.catch(() => undefined));
  if (shared?.reasons.length) return shared;
  // A few locks serve all bases, so that their files do not pile up.
  const measuring = withLock(cache.lockPath(`baseline-${checker.tree[0]}`), () => measure(checker), signal);
  cache.underWay.set(checker.commit, measuring);
  return measuring.finally(() => cache.underWay.delete(checker.commit));
}

async function measure(checker: Checker): Promise<Measured> {
  const unfit = checker.policy.check.length > 0 ? await findAbsent(checker) : [noCheck()];
  if (unfit.length > 0) return { reasons: unfit, results: new Results([]) };
  try {
    await prepare(checker, checker.tree);
    const trial = await checker.run({ git: checker.tree }, checker.policy.check, { step: 'baseline' });
    const reasons = await faultsOf(checker, trial.results);
    if (reasons.length === 0) checker.keep(trial);
    return { reasons, results: trial.results };
  } catch (error) {
    if (!(error instanceof SetupFailed || error instanceof ServiceFailed)) throw error;
    return { reasons: [errorReason(error.code, error.message, error)], results: new Results([]) };
  }
}

async function faultsOf(checker: Checker, results: Results): Promise<Reason[]> {
  const isKnown = knownFailures(checker.policy);
  // Most runners fail when they find no test, as they will in a new project.
  const failed = checker.suites.filter(({ name }) => results.runs.some((run) => run.check === name && !isClean(run)));
  const tests = failed.length > 0 ? await testFilesOf(checker) : [];
  const untested = failed.filter(({ run }) => !tests.some((path) => isBelow(path, folderOf(run))));
  const isNewSuite = (run: Run) =>
    run.stage === 'check' && untested.some(({ name }) => name === run.check) && !wasNotFound(run);
  const runs = results.runs.filter((run) => !isKnownCheck(checker.policy, run.check) && !isNewSuite(run));
  const namesNoTest = (run: Run) =>
    brokeDown(run) || run.faults.some((fault) => !isKnown(fault) && (!fault.file || run.tests.length === 0));

  const reasons = runs.filter(namesNoTest).map((run) => {
    const detail = run.faults.length > 0 ? byCause(run.faults) : run.output;
    return errorReason('baseline-broken', `${describeBreakdown(run)} on the base.`, { detail });
  });
  const unknown = unknownFailures(checker.policy, runs);
  if (reasons.length > 0 || unknown.length <= TOLERATED) return reasons;
  const message = `${unknown.length} tests fail on the base: fix the cause, or name them in [tests] known_failures.`;
  return [errorReason('baseline-failing', message, { detail: byCause(unknown) })];
}

function isClean(run: Run): boolean {
  return !brokeDown(run) && failuresIn([run]).length === 0;
}

function wasNotFound({ ending }: Run): boolean {
  return ending.kind !== 'exited' || ending.code >= 126;
}

function noCheck(): Reason {
  return errorReason('no-check', 'assay.toml has no [[check]], so nothing could tell good work from bad.');
}

/** Less those that call nothing, such as the stubs that a new project starts with. */
async function testFilesOf(checker: Checker): Promise<string[]> {
  const tests = [...(await checker.list(checker.tree))].filter(([path]) => checker.isTest(path));
  const small = tests.flatMap(([path, { size }]) => (size < LARGEST_STUB && languageOf(path)?.syntax ? path : []));
  const texts = await checker.read({ git: checker.tree }, small);
  return tests.flatMap(([path]) => (texts.get(path)?.includes('(') === false ? [] : path));
}

/** The commonest cause first. It is most often one thing that the sandbox lacks. */
function byCause(failures: (Test | FileFailure)[]): string {
  const groups = new Map<string, { cause: string; labels: string[] }>();
  for (const failure of failures) {
    const cause = causeOf(failure.message ?? '');
    const key = cause.replace(/\d+|\/\S+/g, '');
    const group = groups.get(key) ?? { cause, labels: [] };
    group.labels.push(labelOf(failure));
    groups.set(key, group);
  }
  const commonest = [...groups.values()].sort((a, b) => b.labels.length - a.labels.length);
  return listed(
    commonest.map(({ cause, labels }) => `${labels.length} × ${cause}\n${listed(labels).replace(/^/gm, '    ')}`),
  );
}

function causeOf(message: string): string {
  const lines = message.split('\n').map((line) => line.replace(/^E\s+/, '').trim().slice(0, 200));
  const telling = lines.find((line) => CAUSE.test(line));
  return telling ?? lines.find(Boolean) ?? 'no message';
}
