// The JUnit files of Bun and Deno, whose class names are not classes.
import { faultsOfSuite, outcomeOfCase } from '../shared/junit-outcome.ts';
import type { ReportEntry } from '../shared/report.ts';
import type { Sources } from '../shared/sources.ts';
import { type Element, parseXml } from '../shared/xml.ts';

const named = (tag: string) => (element: Element) => element.tag === tag;

/** A suite for each file, and inside it one for each group. */
export async function readBunReport(xml: string, sources: Sources): Promise<ReportEntry[]> {
  const entriesIn = (suite: Element, file: string, groups: string[]): ReportEntry[] =>
    suite.children.flatMap((child) => {
      const { name = '' } = child.attributes;
      if (child.tag === 'testsuite') return entriesIn(child, file, [...groups, name]);
      if (child.tag !== 'testcase') return [];
      return name === '(unhandled error)'
        ? { file, ...outcomeOfCase(child) }
        : entryOf(child, file, [...groups, name].join(' > '));
    });
  return readSuites(xml, (suites) =>
    suites.flatMap((suite) => entriesIn(suite, sources.fileAt(suite.attributes.name ?? ''), [])),
  );
}

/** A step is listed under the file that registered it, which for `it` is a library's. Its test's file is the one that ran. */
export async function readDenoReport(xml: string, sources: Sources): Promise<ReportEntry[]> {
  // The shim adds the folder that Deno ran in.
  const folder = Buffer.from(/<!-- (\S*) -->\s*$/.exec(xml)?.[1] ?? '', 'base64').toString();
  return readSuites(xml, (suites) => {
    const tests = suites.flatMap((suite) => {
      const file = sources.fileAt((suite.attributes.name ?? '').replace(/^(?=\.\.?\/)/, () => `${folder || '.'}/`));
      return suite.children.filter(named('testcase')).map((test) => entryOf(test, file, test.attributes.name));
    });
    const homes = new Map(tests.flatMap(({ file, name }) => (sources.paths.has(file) ? [[name, file]] : [])));
    return tests.map((test) => {
      if (sources.paths.has(test.file)) return test;
      const [title = ''] = test.name?.split(' > ') ?? [];
      return { ...test, file: homes.get(title) ?? sources.fileQuoting(title) };
    });
  });
}

async function readSuites(xml: string, read: (suites: Element[]) => ReportEntry[]): Promise<ReportEntry[]> {
  const root = (await parseXml(xml)).find(named('testsuites'));
  if (!root) throw new Error('it has no <testsuites> element');
  const faults = faultsOfSuite(root).map((message) => ({ file: '', status: 'failed' as const, message }));
  return [...read(root.children.filter(named('testsuite'))), ...faults];
}

function entryOf(testcase: Element, file: string, name = ''): ReportEntry {
  return { file, name, ...outcomeOfCase(testcase), ms: Number(testcase.attributes.time) * 1000 || 0 };
}
