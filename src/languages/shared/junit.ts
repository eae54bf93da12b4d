import { faultsOfSuite, outcomeOfCase } from './junit-outcome.ts';
import { CUT_SHORT, type ReportEntry } from './report.ts';
import { lastPytestTries } from './retries.ts';
import type { Sources } from './sources.ts';
import { type Element, parseXml } from './xml.ts';

const isSuite = ({ tag }: Element) => /^testsuites?$/.test(tag);

/** A JUnit XML file, as pytest and most other runners write it. */
export async function readJunit(xml: string, sources: Sources): Promise<ReportEntry[]> {
  const roots = (await parseXml(xml)).filter(isSuite);
  if (roots.length === 0) throw new Error('it has no <testsuite> element');
  return roots.flatMap((root) => entriesIn(root, undefined, sources));
}

function entriesIn(element: Element, suite: Element | undefined, sources: Sources): ReportEntry[] {
  const inner = element.tag === 'testsuite' ? element : suite;
  const entries = element.children.flatMap((child) => entriesIn(child, inner, sources));
  if (element.tag === 'testcase') return [entryOf(element, suite, sources), ...entries];
  if (!isSuite(element)) return entries;
  const { name = '', file: stated } = element.attributes;
  const faults = faultsOfSuite(element).map(
    (message): ReportEntry => ({ file: placeOf(name, stated, name, sources).file, status: 'failed', message }),
  );
  return [...(element.children.some(isSuite) ? entries : lastPytestTries(entries)), ...faults];
}

function entryOf(testcase: Element, suite: Element | undefined, sources: Sources): ReportEntry {
  const { name, classname = '' } = testcase.attributes;
  const outcome = outcomeOfCase(testcase);
  const stated = testcase.attributes.file ?? suite?.attributes.file;

  if (name === undefined) return CUT_SHORT;
  if (testcase.children.some(({ attributes }) => /^collection (failure|skipped)$/.test(attributes.message ?? ''))) {
    return { file: sources.fileOfClass(name, '.py')?.file ?? sources.fileAt(stated ?? ''), ...outcome };
  }
  const ms = Number(testcase.attributes.time) * 1000;
  const { file, classes } = placeOf(classname, stated, suite?.attributes.name ?? '', sources);
  return {
    file,
    name: [...classes, name].filter(Boolean).join(' > '),
    ...outcome,
    ms: Number.isFinite(ms) ? ms : undefined,
    fileGuessed: file && !stated ? true : undefined,
  };
}

function placeOf(classname: string, stated: string | undefined, suite: string, sources: Sources) {
  // For an inherited test, pytest states the file of its base class. The class name has the file that was collected.
  const byClass = sources.fileOfClass(classname, stated?.endsWith('.py') ? '.py' : '');
  if (byClass && (!stated || stated.endsWith('.py'))) return byClass;
  const file = [stated ?? '', classname, suite]
    .filter((name) => /\.\w+$/.test(name))
    .map((name) => sources.fileAt(name))
    .find((path) => sources.paths.has(path));
  if (file) return { file, classes: sources.fileAt(classname) === file ? [] : [classname] };
  return { file: '', classes: [...new Set([suite, classname])] };
}
