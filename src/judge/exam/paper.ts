// Which of an examiner's files are its exam, decided without running them.

import { readListed } from '../../kernel/git/trees.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { type Files, storeGitFiles } from '../../kernel/tree.ts';
import { languageOf, listsTests, pathsOf, syntaxOf } from '../../languages/languages.ts';
import { isDocumentation } from '../../rules/documentation.ts';
import { sum } from '../../util/collections.ts';
import { matchGlobs } from '../../util/globs.ts';
import { Redactor } from '../../util/redact.ts';
import type { JudgedChange } from '../steps/change.ts';
import type { Exam } from '../verdict.ts';
import { type Lists, listsBetween } from './lists.ts';
import { filesWhere, withHelpers } from './run.ts';

/** Shorter lines, such as `return total;`, stand in any program. */
const SHORTEST_TELLING_LINE = 16;
const MOST_SHARED_LINES = 4;
/** A long result tells on its own, however a solution is padded. Data that a test shares with it has no such word. */
const RESULT = /(return|throw|raise).{32}/;
const MOST_LINES_SOUGHT = 2000;

const isNamedAsTest = matchGlobs(pathsOf('tests'));

/** What the examiner says of its exam. */
export interface Paper extends Pick<Exam, 'proof'> {
  hidden: string[];
}

export interface ExamFiles {
  files: Files;
  /** Those of them that hold no test. */
  helpers: Files;
  lists: Lists;
}

export function badExam(message: string, file?: string): Reason {
  return refusal('bad-exam', message, file ? { where: { file } } : {});
}

/** The exam is the new test files, and the new helpers that they name. */
export async function examFilesIn(change: JudgedChange, paper: Paper): Promise<ExamFiles & { reasons: Reason[] }> {
  const { checker, report, testChanges } = change;
  const added = await storeGitFiles(
    checker.context,
    testChanges.flatMap(({ path, before, after }) => (after && !before ? { ...after, path } : [])),
  );
  const isSurelyTest = (path: string) => report.newTestFiles.includes(path) || isNamedAsTest(path);
  // Where no outline knows the project's way of writing tests, any source file may hold some.
  const isUnknownStyle = checker.suites.length === 0 || !Object.keys(added).some(isSurelyTest);
  const isHelper = (path: string) => !isSurelyTest(path) && !(languageOf(path) && (isUnknownStyle || !syntaxOf(path)));
  const files = withHelpers(
    checker,
    filesWhere(added, (path) => !isHelper(path)),
    added,
  );

  const { protectedPaths, testEdits, gates } = report.reasons;
  const reasons = [
    ...paper.hidden
      .filter((path) => !Object.hasOwn(added, path))
      .map((path) => badExam(`${path} is named as hidden, and is not a new test file.`)),
    ...[...protectedPaths, ...testEdits, ...gates].filter(({ where }) => Object.hasOwn(files, where?.file ?? '')),
    ...(await copiesOfSolution(change, files)),
  ];
  if (paper.proof === 'red-green' && Object.keys(files).length === 0)
    reasons.push(badExam('The exam has no test in a new file.'));
  const listed = report.changes.map(({ path }) => path).filter(listsTests);
  const lists = await listsBetween(checker.context, [change.start, change.exact], listed, Object.keys(files));
  return { files, helpers: filesWhere(files, isHelper), lists, reasons };
}

/** Finds the solution's lines as they are, spaced anew, or encoded. It cannot find them put in other words. */
async function copiesOfSolution(change: JudgedChange, files: Files): Promise<Reason[]> {
  const lines = await linesOfSolution(change);
  const texts = Object.entries(files).map(([path, { digest }]) => {
    const text = String(change.checker.context.store.get(digest));
    return { path, text, squeezed: squeeze(text) };
  });
  const copies = lines.flatMap((line) => {
    const forms = new Redactor([line]);
    const holder = texts.find(({ text, squeezed }) => squeezed.includes(squeeze(line)) || forms.finds(text));
    return holder ? { line, path: holder.path } : [];
  });
  const share = sum(copies.map(({ line }) => line.length)) / sum(lines.map(({ length }) => length));
  const path = copies[0]?.path;
  const isMuch = share > 1 / 2 || (copies.length > MOST_SHARED_LINES && share > 1 / 4);
  const isCopied = isMuch || copies.some(({ line }) => RESULT.test(squeeze(line)));
  return isCopied ? [badExam(`${path} holds lines of the solution, which no worker may see.`, path)] : [];
}

/** The lines that it adds to the product. */
async function linesOfSolution({ checker, report, start, exact }: JudgedChange): Promise<string[]> {
  const paths = report.changes
    .map(({ path }) => path)
    .filter((path) => !checker.isTest(path) && !isDocumentation(path) && !listsTests(path));
  const linesAt = async (tree: typeof start) =>
    (await readListed(checker.repository, await checker.list(tree), paths))
      .flatMap(({ content }) => String(content).split('\n'))
      .map((line) => line.trim());
  const old = new Set(await linesAt(start));
  const added = (await linesAt(exact)).filter((line) => !old.has(line) && !/^(import|from) /.test(line));
  return [...new Set(added)]
    .filter((line) => squeeze(line).length >= SHORTEST_TELLING_LINE)
    .slice(0, MOST_LINES_SOUGHT);
}

function squeeze(text: string): string {
  return text.replace(/\s+/g, '');
}
