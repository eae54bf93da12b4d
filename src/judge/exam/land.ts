// The exam's tests land with the change: those that passed, and that the worker did not write as well.
import { posix } from 'node:path';
import type { TreeId } from '../../kernel/git/repository.ts';
import { addToGitTree, type Files, type StoredFile } from '../../kernel/tree.ts';
import { cutTests, isReportedAs } from '../../languages/cut.ts';
import { languageOf } from '../../languages/languages.ts';
import { outline } from '../../languages/outline.ts';
import { testsIn, type WrittenTest } from '../../languages/shared/item.ts';
import { matchGlobs } from '../../util/globs.ts';
import { escapeRegExp } from '../../util/redact.ts';
import type { Judging, StepResult } from '../loop.ts';
import type { Trial } from '../run/checker.ts';
import type { JudgedChange } from '../steps/change.ts';
import { settleFlakes } from '../steps/flakes.ts';
import { breakdowns, newFailures } from '../steps/regressions.ts';
import type { Exam } from '../verdict.ts';
import { type Lists, listsNaming } from './lists.ts';
import { filesWhere, withHelpers } from './run.ts';
import type { Sitting } from './sit.ts';

type Sat = Judging & { change: JudgedChange; sitting?: Sitting };

/**
 * Every check runs on the tree that would land, and the merge queue reuses that run.
 * Where the exam's files alone turn it red, the change lands without them: the exam never fails a task by itself.
 */
export async function landExam({
  checker,
  change,
  sitting,
  examined,
  findings,
}: Sat): Promise<StepResult & { landing?: Trial }> {
  if (!sitting || !examined) return { findings: {} };
  const { baseline, report } = change;
  const noting = (note: string) => ({ findings: { exam: { reasons: findings.exam?.reasons ?? [], note } } });
  const { tests, lands } = await filesToLand(change, examined.exam, sitting.failing);
  if (Object.keys(tests).length === 0) return noting('none of its tests is added to the project');

  const git = await addToGitTree(checker.context, change.exact, lands);
  const landing = await settleFlakes(checker, baseline, await checker.run({ git }, checker.policy.check));
  const { results } = landing;
  if (
    [...breakdowns(checker, baseline.results, results), ...newFailures(baseline.results, results, report.moved)]
      .length > 0
  )
    return noting('its tests are not added to the project, since a check fails with them there');
  checker.keep(landing);
  return { ...noting(`it adds ${Object.keys(tests).join(', ')}`), examined: { ...examined, lands }, landing };
}

/** The tree that would land, were the whole exam passed. */
export async function likelyToLand(change: JudgedChange): Promise<TreeId> {
  const { exam } = change.submission;
  const lands = exam?.tests.length ? (await filesToLand(change, exam, [])).lands : {};
  return addToGitTree(change.checker.context, change.exact, lands);
}

async function filesToLand(change: JudgedChange, exam: Exam, failing: Sitting['failing']) {
  const tests = await placed(change, await worthLanding(change, exam, failing), exam.lists);
  const paths = Object.keys(tests);
  const lists = paths.length > 0 ? await listsNaming(change.checker.context, change.exact, exam.lists, paths) : {};
  return { tests, lands: { ...tests, ...lists } };
}

async function worthLanding(change: JudgedChange, exam: Exam, failing: Sitting['failing']): Promise<Files> {
  const { checker, submission, report } = change;
  const { store } = checker.context;
  const own = await checker.read({ git: change.exact }, [...report.testFiles.added, ...report.testFiles.changed]);
  const outlines = await Promise.all([...own].map(([path, text]) => outline(path, text)));
  const written = new Set(outlines.flatMap((items) => testsIn(items ?? [])).map(bodyOf));
  const isOwned = submission.owns.length > 0 ? matchGlobs(submission.owns) : () => true;

  const kept: Record<string, StoredFile> = {};
  for (const [path, file] of Object.entries(exam.files)) {
    const failed = failing.filter((test) => test.file === path || !test.file);
    const isUnwanted = (test: WrittenTest) =>
      written.has(bodyOf(test)) || failed.some(({ name }) => isReportedAs(test, name));
    const whole = String(store.get(file.digest));
    const source = exam.helpers.includes(path) || !isOwned(path) ? undefined : await cutTests(path, whole, isUnwanted);
    if (source === whole && failed.length === 0) kept[path] = file;
    else if (source && source !== whole) kept[path] = { ...file, digest: store.put(source) };
  }
  return withHelpers(
    checker,
    kept,
    filesWhere(exam.files, (path) => exam.helpers.includes(path) && isOwned(path)),
  );
}

/** Two tests that differ only in title and layout are one. */
function bodyOf({ item: { text, title = [] } }: WrittenTest): string {
  return title.reduce((rest, part) => rest.replace(part, ''), text).replace(/[\s;'"`]+/g, '');
}

/** Neither author knew the other's names, so the exam's give way. */
async function placed(change: JudgedChange, files: Files, lists: Lists = {}): Promise<Files> {
  const { store } = change.checker.context;
  const listing = await change.checker.list(change.exact);
  const clashes = await sharedNames(change, files);
  const entries = Object.values(lists).flatMap((list) => list.entries);
  const result: Record<string, StoredFile> = {};
  for (const [path, file] of Object.entries(files)) {
    const text = String(store.get(file.digest));
    if ((await change.checker.read({ git: change.exact }, [path])).get(path) === text) continue;
    // Under another name, the build would not know it.
    if (listing.has(path) && entries.some(({ words }) => Object.hasOwn(words, path))) continue;
    let free = path;
    while (listing.has(free)) free = free.replace(/([._-](test|spec)s?)?(\.[^./]+)?$/, '_exam$&');
    const renamed = clashes && languageOf(path)?.compilesTogether ? text.replace(clashes, '$&_exam') : text;
    result[free] = renamed === text ? file : { ...file, digest: store.put(renamed) };
  }
  return result;
}

/** Where a package's test files are compiled together, they share one scope. */
async function sharedNames({ checker, exact }: JudgedChange, files: Files): Promise<RegExp | undefined> {
  const together = Object.keys(files).filter((path) => languageOf(path)?.compilesTogether);
  const folders = new Set(together.map((path) => posix.dirname(path)));
  const neighbours = [...(await checker.list(exact)).keys()].filter(
    (path) => folders.has(posix.dirname(path)) && checker.isTest(path),
  );
  const namesIn = async (texts: Map<string, string>) => {
    const outlines = await Promise.all([...texts].map(([path, text]) => outline(path, text)));
    return outlines.flatMap((items = []) => items.flatMap(({ kind, binds }) => (kind === 'import' ? [] : binds)));
  };
  const taken = new Set(await namesIn(await checker.read({ git: exact }, neighbours)));
  const shared = (await namesIn(await checker.read({ git: exact, files }, together))).filter((name) => taken.has(name));
  return shared.length > 0 ? new RegExp(`(?<![\\w.])(${shared.map(escapeRegExp).join('|')})\\b`, 'g') : undefined;
}
