import type { TreeId } from '../../kernel/git/repository.ts';
import { type Change, editTree } from '../../kernel/git/trees.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { addToGitTree } from '../../kernel/tree.ts';
import { isNamedByBuild } from '../../languages/languages.ts';
import { inspectChange } from '../../rules/inspect.ts';
import type { ChangeReport } from '../../rules/report.ts';
import { isTestFile } from '../../rules/reported.ts';
import { matchGlobs } from '../../util/globs.ts';
import { type Checker, knowing, type Trial } from '../run/checker.ts';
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

export async function openChange(onBase: Checker, submission: Submission, baseline: Trial): Promise<JudgedChange> {
  const { repository, policy, baseTree, context, isHidden } = onBase;
  const { candidate, tests } = submission;
  const given = await addToGitTree(context, baseTree, tests);
  const adopted = await reportedTestFiles(onBase, baseline.results);
  const inspected = await inspectChange({
    repository,
    policy,
    start: given,
    candidate,
    submission,
    credentials: context.credentials,
    reported: { holders: baseline.results.files, testFiles: adopted },
  });
  const gates = [...inspected.reasons.gates, ...coveredBySetup(onBase, inspected)];
  const report = { ...inspected, reasons: { ...inspected.reasons, gates } };
  const isTest = (path: string) => onBase.isTest(path) || adopted.has(path);
  const testFiles = new Set([...onBase.testFiles, ...report.newTestFiles]);
  const checker = knowing({ ...onBase, isTest, testFiles }, baseline);
  const [start, exact] = await Promise.all([checker.without(given, isHidden), checker.without(candidate, isHidden)]);

  const testChanges = report.changes.filter(
    ({ path }) => (isTest(path) || Object.hasOwn(tests, path)) && !isHidden(path),
  );
  // A new test file has no old form, and so can excuse no old test.
  const changed = new Set(testChanges.map(({ path }) => path).filter((path) => !report.newTestFiles.includes(path)));
  const edits = [...report.reasons.protectedPaths, ...report.reasons.testEdits, ...report.waived].filter((reason) =>
    changed.has(reason.where?.file ?? ''),
  );
  const authored = await editTree(
    repository,
    exact,
    testChanges.flatMap(({ path, before }) => (before || !isNamedByBuild(path) ? [[path, before] as const] : [])),
  );
  const taskFiles = Object.keys(tests).filter((path) => !isHidden(path));
  return { checker, submission, report, baseline, start, exact, authored, taskFiles, testChanges, edits };
}

/** Whatever file a runner reported a test from is a test, wherever it lies. */
async function reportedTestFiles(checker: Checker, baseline: Results): Promise<Set<string>> {
  const paths = [...baseline.files, ...baseline.runs.flatMap(({ silent }) => silent)];
  const strays = new Map(
    paths
      .filter((path) => path && !checker.isTest(path) && !checker.isModule(path))
      .map((path): [string, Test[]] => [path, []]),
  );
  const found = new Set<string>();
  if (strays.size === 0) return found;
  for (const test of baseline.tests) strays.get(test.file)?.push(test);
  const tree = new Set((await checker.list(checker.tree)).keys());
  for (const [path, text] of await checker.read({ git: checker.tree }, [...strays.keys()])) {
    const tests = strays.get(path) ?? [];
    const isDoubtful = tests.every(({ fileGuessed }) => fileGuessed);
    if (isTestFile({ path, text, names: tests.map(({ name }) => name), isDoubtful }, tree)) found.add(path);
  }
  return found;
}

/** What was found without running any code. */
export function inspectionOf({ reasons, waived }: ChangeReport) {
  const waivedAs = (isEdit: boolean) =>
    waived.some(({ code }) => /^(test-edited|inline-test-removed)$/.test(code) === isEdit) && {
      status: 'approved' as const,
    };
  const findings: Findings = {
    scope: { reasons: reasons.scope },
    'protected-paths': { reasons: reasons.protectedPaths, ...waivedAs(false) },
    'test-edits': { reasons: reasons.testEdits, ...waivedAs(true) },
    gates: { reasons: reasons.gates },
  };
  return { findings, waived };
}

/** Setup's outputs are mounted over the tree, so a file there would land without ever having run. */
function coveredBySetup(checker: Checker, { changes }: ChangeReport): Reason[] {
  const isOutput = matchGlobs(checker.policy.setup.outputs);
  const file = changes.find(({ path, after }) => after && isOutput(path))?.path;
  return file ? [refusal('setup-output', `${file} lies where setup puts its outputs.`, { where: { file } })] : [];
}
