// What an examiner left is trusted no more than a worker's change. An exam is kept only for what was seen of it.
import { posix } from 'node:path';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { type Judging, runSteps, type StepResult } from '../loop.ts';
import { knowing, openChecker, type Trial } from '../run/checker.ts';
import { checksOf, needlessFor } from '../run/narrow.ts';
import { brokeDown, type Test } from '../run/results.ts';
import { inspectionOf, type JudgedChange, openChange } from '../steps/change.ts';
import { measureBaseline, setUp } from '../steps/common.ts';
import { filesInReach } from '../steps/defer.ts';
import { checkEvidence } from '../steps/evidence.ts';
import { aboutBreakdown, aboutFault, aboutTest, abridged, neverRun } from '../steps/reasons.ts';
import { springOn } from '../steps/tripwire.ts';
import type { Exam, JudgeContext, Submission, TestId, Verdict } from '../verdict.ts';
import { listing } from './lists.ts';
import { badExam, type ExamFiles, examFilesIn, type Paper } from './paper.ts';
import { seeFailure } from './red.ts';
import { asExamRun, type ExamRun, failureOf, filesWhere, notPassing, runExam, withHelpers } from './run.ts';

type Opened = Judging & { change: JudgedChange };
type Read = Opened & { paper: Paper; written: ExamFiles };
type Solved = Read & { green: ExamRun | undefined; tests: Test[] };

const SLOW_SECONDS = 10;

const STEPS = [measureBaseline, open, readPaper, setUp, passOnSolution, holdToBase, showLive, keepExam] as const;

/** `submission.candidate` is the examiner's whole tree. An exam that is kept comes back as `examined`. */
export async function checkExam(submission: Submission, paper: Paper, context: JudgeContext): Promise<Verdict> {
  return runSteps(['baseline', 'exam'], STEPS, { ...(await begin(submission, context)), paper });
}

/** The SPEC stage is an exam that comes first, has no solution, and is all visible. So it can only be seen to fail. */
export async function judgeSpec(spec: Submission, context: JudgeContext): Promise<Verdict> {
  const names = ['baseline', 'scope', 'protected-paths', 'test-edits', 'gates', 'proof'];
  const given = await begin({ ...spec, proof: 'red-green' }, context);
  return runSteps(names, [measureBaseline, open, allowOnlyTests, failAsWritten], given);
}

async function begin(submission: Submission, context: JudgeContext) {
  return { checker: await openChecker(submission.base, context), submission, candidate: submission.candidate };
}

async function open({ checker, submission, baseline }: Judging & { submission: Submission; baseline: Trial }) {
  const change = await openChange(checker, submission, baseline);
  return { findings: {}, change, checker: change.checker };
}

function allowOnlyTests({ change: { report, testChanges } }: Opened): StepResult {
  const others = report.changes.filter((change) => !testChanges.includes(change));
  const beyond = others.map(({ path: file }) =>
    refusal('spec-not-tests', `${file} is not a test file, and this stage may write only tests.`, { where: { file } }),
  );
  const scope = [...report.reasons.scope, ...abridged(beyond)];
  return inspectionOf({ ...report, reasons: { ...report.reasons, scope } });
}

async function failAsWritten({ checker, change }: Opened): Promise<StepResult> {
  const { added, changed } = change.report.testFiles;
  checker.context.onStep?.('proof');
  const { proof, results } = await seeFailure(change, { git: change.exact }, [...added, ...changed]);
  return { findings: { proof }, checks: checkEvidence(checker, results, change.baseline.results) };
}

async function readPaper({ change, paper }: Opened & { paper: Paper }) {
  const { reasons, ...written } = await examFilesIn(change, paper);
  return { ...found(reasons), written };
}

/** The old tests are as the base has them: whatever the examiner did to them is thrown away with its solution. */
async function passOnSolution({ change, written: { files, lists } }: Read) {
  if (Object.keys(files).length === 0) return { findings: {}, green: undefined, tests: [] };
  const green = await runExam(change, change.authored, files, lists);
  const tests = green.tests.filter(({ status }) => status === 'passed');
  const failures = faultsIn(change, green);
  if (failures.length > 0) return { ...found(failures), green, tests };

  const again = asExamRun(
    change,
    await change.checker.run(green.tree, checksOf(change.checker, tests), { again: true }),
  );
  const flaky = [...notPassing(again, tests), ...[...tests, ...again.tests].filter((test) => test.flaky)];
  const reasons = flaky.map((test) => aboutTest('bad-exam', test, 'does not pass every time'));
  return { ...found(reasons), green, tests };
}

function faultsIn({ report }: JudgedChange, { tree, results, tests }: ExamRun): Reason[] {
  const isOwn = (file: string) => Object.hasOwn(tree.files ?? {}, file);
  const failures = [
    ...tests
      .filter(({ status }) => status === 'failed')
      .map((test) => aboutTest('bad-exam', test, 'fails on the solution')),
    ...results.faults.filter(({ file }) => isOwn(file)).map((fault) => aboutFault('bad-exam', fault)),
  ];
  if (failures.length > 0) return failures;
  if (!tests.some(({ status }) => status === 'passed')) {
    const broken = [
      ...results.faults.map((fault) => aboutFault('bad-exam', fault)),
      ...results.runs.filter(brokeDown).map(aboutBreakdown),
    ];
    return [badExam('No test of the exam ran. They must be where a check looks for tests.'), ...broken];
  }
  const isPlaced = tests.every(({ file }) => file !== '');
  return report.newTestFiles.filter((file) => isPlaced && isOwn(file) && !results.files.has(file)).map(neverRun);
}

async function holdToBase({ change, paper, written: { files, lists }, green, tests }: Solved): Promise<StepResult> {
  if (!green) return found([]);
  if (paper.proof === 'red-green') {
    const known = { ...change, checker: knowing(change.checker, green) };
    const git = await listing(change.checker.context, change.start, lists, Object.keys(files));
    const isNeedless = needlessFor(known.checker, Object.keys(files));
    const passedAlone = ![...(await known.checker.list(green.tree.git)).keys()].some(isNeedless);
    return found((await seeFailure(known, { git, files }, Object.keys(files), passedAlone)).proof.reasons);
  }
  const onBase = await runExam(change, change.start, files, lists);
  const what = 'fails on the base, though the exam says that behaviour is unchanged';
  return found(
    notPassing(onBase, tests).map((test) => aboutTest('bad-exam', { ...test, message: failureOf(onBase, test) }, what)),
  );
}

/** A test that cannot fail would later make honest work look forged. */
async function showLive({ checker, green, tests }: Solved): Promise<StepResult> {
  return found(green && checker.suites.length > 0 ? (await springOn(checker, green, tests)).reasons : []);
}

async function keepExam({ checker, change, paper, written, tests }: Solved): Promise<StepResult> {
  const { files, helpers, lists } = written;
  const open = filesWhere(files, (path) => !paper.hidden.includes(path) && !Object.hasOwn(helpers, path));
  const isHidden = ({ file }: Test) => (file ? !Object.hasOwn(open, file) : paper.hidden.length > 0);
  // A hidden file of answers may lie in the same folder as a visible one.
  const texts = Object.values(open).map(({ digest }) => String(checker.context.store.get(digest)));
  const mayShow = (path: string) =>
    !paper.hidden.includes(path) || texts.some((text) => text.includes(posix.parse(path).name));
  const changesBehaviour = paper.proof === 'red-green' && change.submission.proof !== 'unchanged';
  const exam: Exam = {
    proof: paper.proof,
    files,
    helpers: Object.keys(helpers),
    visible: withHelpers(checker, open, filesWhere(helpers, mayShow)),
    ...(Object.keys(lists).length > 0 && { lists }),
    tests: tests.map((test) => ({ ...idOf(test), ...(isHidden(test) && { hidden: true }) })),
    released: changesBehaviour ? await outdatedBy(change) : [],
  };
  return { findings: {}, examined: { exam } };
}

/** A solution that changes how the tests are run shows nothing about them. */
async function outdatedBy(change: JudgedChange): Promise<TestId[]> {
  const { checker, report, baseline, authored } = change;
  if (report.reasons.protectedPaths.length > 0) return [];
  const passed = baseline.results.tests.filter(({ status }) => status === 'passed');
  if (await seemsToOutdateNone(change, passed)) return [];
  return notPassing(await checker.run({ git: authored }, checker.suites), passed).map(idOf);
}

/** Spares a slow suite one run. Should a far test be outdated after all, a person is asked about its rewrite. */
async function seemsToOutdateNone(change: JudgedChange, passed: Test[]): Promise<boolean> {
  const { checker, baseline, authored, testChanges } = change;
  if (baseline.results.seconds < SLOW_SECONDS || testChanges.some(({ before }) => before)) return false;
  const reached = await filesInReach(change);
  if (!reached) return false;
  const isFar = needlessFor(checker, reached);
  const near = passed.filter(({ file }) => !isFar(file));
  if (near.length === 0) return true;
  if (near.length > passed.length / 2) return false;
  const trial = await checker.run({ git: await checker.without(authored, isFar) }, checksOf(checker, near));
  return notPassing(trial, near).length === 0;
}

function idOf({ check, file, name, occurrence }: Test): TestId {
  return { check, file, name, occurrence };
}

/** No person is asked about an exam: whatever is in doubt refuses it. */
function found(reasons: Reason[]): StepResult {
  return { findings: { exam: { reasons: abridged(reasons.map((reason) => ({ ...reason, outcome: 'refused' }))) } } };
}
