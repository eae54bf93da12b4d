// A change sits its exam. A failure only asks for a person: whoever runs the task may send it back instead.
import { digestOf } from '../../kernel/digest.ts';
import { approval, type Reason } from '../../kernel/reason.ts';
import { cutTests, isReportedAs } from '../../languages/cut.ts';
import { outline } from '../../languages/outline.ts';
import { testsIn } from '../../languages/shared/item.ts';
import type { Judging, StepResult } from '../loop.ts';
import type { Checker } from '../run/checker.ts';
import type { JudgedChange } from '../steps/change.ts';
import { skipped } from '../steps/evidence.ts';
import type { Exam, ExamTest, TestId } from '../verdict.ts';
import { type ExamRun, failureOf, filesWhere, notPassing, resultOf, runExam, withHelpers } from './run.ts';

const MOST_NAMED = 5;
const MOST_SOURCE_LINES = 40;

export interface Sitting {
  run: ExamRun;
  failing: ExamTest[];
}

/** It runs without the worker's own test files, so that they cannot bear on it. */
export async function sitExam({
  checker,
  change,
}: Judging & { change: JudgedChange }): Promise<StepResult & { sitting?: Sitting }> {
  const { exam } = change.submission;
  if (!exam) return { findings: {} };
  const counts = (failed: number) => ({
    digest: digestOf(exam.files),
    proof: exam.proof,
    passed: exam.tests.length - failed,
    failed,
    hidden: exam.tests.filter(({ hidden }) => hidden).length,
  });
  if (exam.tests.length === 0) return { findings: { exam: skipped('it has no test') }, exam: counts(0) };

  checker.context.onStep?.('exam');
  const run = await runExam(change, change.authored, exam.files, exam.lists);
  const failing = notPassing(run, exam.tests);
  const failedVisible = failing.some(({ hidden }) => !hidden);
  // Where all fail to load for one cause, the visible ones show it.
  const chosen = failing.find((test) => test.hidden && (!failedVisible || resultOf(run, test)));
  const next = chosen ? await reveal(checker, exam, chosen) : exam;
  return {
    findings: { exam: { reasons: failing.length > 0 ? await describeFailures(change, next, run) : [] } },
    exam: counts(failing.length),
    examined: { exam: next, failedVisible },
    sitting: { run, failing },
  };
}

/** Makes one hidden test visible, in a copy of its file that lacks the others. */
async function reveal(checker: Checker, exam: Exam, chosen: ExamTest): Promise<Exam> {
  const { store } = checker.context;
  const file = exam.files[chosen.file];
  const isHelper = (path: string) => exam.helpers.includes(path);
  const unhidden = ({ hidden: _, ...test }: ExamTest) => test;
  // A report that names no files cannot tell which one to show.
  if (!file) return { ...exam, visible: exam.files, tests: exam.tests.map(unhidden) };

  const inFile = exam.tests.filter((test) => test.file === chosen.file);
  const shown = inFile.filter((test) => !test.hidden || test === chosen);
  const whole = String(store.get(file.digest));
  const cut = await cutTests(chosen.file, whole, (written) => !shown.some(({ name }) => isReportedAs(written, name)));
  const source = cut ?? whole;
  // The cases of one table come into view together.
  const written = testsIn((await outline(chosen.file, source)) ?? []);
  const isShown = (test: ExamTest) =>
    inFile.includes(test) && (source === whole || written.some((one) => isReportedAs(one, test.name)));
  const visible = { ...exam.visible, [chosen.file]: { ...file, digest: store.put(source) } };
  return {
    ...exam,
    visible: withHelpers(checker, visible, filesWhere(exam.files, isHelper)),
    tests: exam.tests.map((test) => (isShown(test) ? unhidden(test) : test)),
  };
}

/** Code under test could read a hidden file aloud, so what is quoted comes from a run that had none. */
async function describeFailures(change: JudgedChange, exam: Exam, run: ExamRun): Promise<Reason[]> {
  const failing = notPassing(run, exam.tests);
  const named = failing.filter(({ hidden }) => !hidden).slice(0, MOST_NAMED);
  const open = await runExam(change, change.authored, exam.visible, exam.lists);
  const reasons: Reason[] = [];
  for (const test of named) {
    const { file, name } = test;
    const failure =
      resultOf(open, test)?.status === 'passed'
        ? 'It passes when run without the hidden tests.'
        : failureOf(open, test);
    const detail = [await sourceOf(change.checker, exam, test), failure].filter(Boolean).join('\n\n');
    const message = file ? `The exam's test "${name}" in ${file} fails.` : `"${name}" fails with the exam's tests.`;
    reasons.push(approval('exam-failed', message, { where: { ...(file && { file }), test: name }, detail }));
  }
  const more = failing.length - named.length;
  return more > 0
    ? [...reasons, approval('exam-failed', `${more} more of the exam's tests fail${more === 1 ? 's' : ''}.`)]
    : reasons;
}

async function sourceOf({ context }: Checker, { visible }: Exam, { file, name }: TestId): Promise<string | undefined> {
  const stored = visible[file];
  const items = stored && (await outline(file, String(context.store.get(stored.digest))));
  const written = testsIn(items ?? []).find((test) => isReportedAs(test, name));
  return written?.item.text.split('\n').slice(0, MOST_SOURCE_LINES).join('\n');
}
