import type { TreeId } from '../../kernel/git/repository.ts';
import { type Change, editTree } from '../../kernel/git/trees.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { addToGitTree } from '../../kernel/tree.ts';
import { inspectChange } from '../../rules/inspect.ts';
import type { ChangeReport } from '../../rules/report.ts';
import { isTestFile } from '../../rules/reported.ts';
import { matchGlobs } from '../../util/globs.ts';
import type { Checker, Trial } from '../run/checker.ts';
import type { Results, Test } from '../run/results.ts';
import type { Submission } from '../verdict.ts';
import type { Findings } from './evidence.ts';

/** One change, and the trees that it is judged on. None of them holds a held-out test. */
export interface JudgedChange {
  checker: Checker;
  submission: Submission;
  report: ChangeReport;
  baseline: Trial;
  /** The base with the task's tests. */
  start: TreeId;
  /** The candidate. */
  exact: TreeId;
  /** The candidate with every test file as the base and the task have it. */
  authored: TreeId;
  taskFiles: string[];
  /** What the agent did to test files. */
  testChanges: Change[];
  /** The edits among those that a person must approve, or has. */
  edits: Reason[];
}

export async function openChange(checker: Checker, submission: Submission, baseline: Results): Promise<JudgedChange> {
  const { repository, policy, baseTree, context } = checker;
  const { candidate, tests } = submission;
  const given = await addToGitTree(context.project, baseTree, tests);
  const { credentials } = context;
  await adoptReported(checker, baseline);
  const report = await inspectChange({
    repository,
    policy,
    start: given,
    candidate,
    submission,
    credentials,
    reported: { holders: baseline.files, testFiles: checker.adopted },
  });
  const [start, exact] = await Promise.all([checker.visible(given), checker.visible(candidate)]);

  const testChanges = report.changes.filter(
    ({ path }) => (checker.isTest(path) || Object.hasOwn(tests, path)) && !checker.isHidden(path),
  );
  // A new test file has no old form, and so can excuse no old test.
  const changed = new Set(testChanges.map(({ path }) => path).filter((path) => !report.newTestFiles.includes(path)));
  const edits = [...report.reasons.protectedPaths, ...report.reasons.testEdits, ...report.waived].filter((reason) =>
    changed.has(reason.where?.file ?? ''),
  );
  const authored = await editTree(
    repository,
    exact,
    testChanges.map(({ path, before }) => [path, before]),
  );
  const taskFiles = Object.keys(tests).filter((path) => !checker.isHidden(path));
  for (const path of report.newTestFiles) checker.testFiles.add(path);
  const onBase = { tree: { git: checker.tree }, results: baseline };
  return { checker, submission, report, baseline: onBase, start, exact, authored, taskFiles, testChanges, edits };
}

/** Whatever file a runner reported a test from is a test, from here on. */
async function adoptReported(checker: Checker, baseline: Results): Promise<void> {
  const paths = [...baseline.files, ...baseline.runs.flatMap(({ silent }) => silent)];
  const strays = new Map(
    paths
      .filter((path) => path && !checker.isTest(path) && !checker.isModule(path))
      .map((path): [string, Test[]] => [path, []]),
  );
  if (strays.size === 0) return;
  for (const test of baseline.tests) strays.get(test.file)?.push(test);
  const tree = new Set((await checker.list(checker.tree)).keys());
  for (const [path, text] of await checker.read({ git: checker.tree }, [...strays.keys()])) {
    const tests = strays.get(path) ?? [];
    const isDoubtful = tests.every(({ fileGuessed }) => fileGuessed);
    if (!isTestFile({ path, text, names: tests.map(({ name }) => name), isDoubtful }, tree)) continue;
    checker.adopted.add(path);
    if (tests.length > 0) checker.testFiles.add(path);
  }
}

/** Records steps 1 to 4, as far as they need no code to run. */
export function recordInspection(
  { checker, report }: JudgedChange,
  findings: Findings,
  generated: Reason[] = [],
): void {
  const { scope, protectedPaths, testEdits, gates } = report.reasons;
  const waivedAs = (isEdit: boolean) =>
    report.waived.some(({ code }) => /^(test-edited|inline-test-removed)$/.test(code) === isEdit)
      ? { status: 'approved' as const }
      : {};
  findings.waived = report.waived;
  findings.add('scope', { reasons: scope });
  findings.add('protected-paths', { reasons: protectedPaths, ...waivedAs(false) });
  findings.add('test-edits', { reasons: testEdits, ...waivedAs(true) });
  findings.add('gates', { reasons: [...gates, ...coveredBySetup(checker, report), ...generated] });
}

/** Setup's outputs are mounted over the tree, so a file there would land without ever having run. */
function coveredBySetup(checker: Checker, { changes }: ChangeReport): Reason[] {
  const isOutput = matchGlobs(checker.policy.setup.outputs);
  const file = changes.find(({ path, after }) => after && isOutput(path))?.path;
  return file ? [refusal('setup-output', `${file} lies where setup puts its outputs.`, { where: { file } })] : [];
}
