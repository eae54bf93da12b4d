// To ctest a test is a program. Where GoogleTest or Unity names the tests inside one, those are the tests.
import { posix } from 'node:path';
import { outcomeOfCase } from '../shared/junit-outcome.ts';
import type { ReportEntry, TestStatus } from '../shared/report.ts';
import { TESTLIKE } from '../shared/reported.ts';
import type { Sources } from '../shared/sources.ts';
import { parseXml } from '../shared/xml.ts';

const GOOGLETEST = /^\[ RUN {6}\] (\S+)\n(.*?)\[ +(OK|FAILED|SKIPPED) +\] \1[ ,\n]/gms;
const UNITY = /^(\S+\.c):\d+:(\w+):(PASS|FAIL|IGNORE)\b(.*)/gm;
const DECLARED = /\b(?:(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)|TEST_CASE\w*\s*\([\w\s,]*"([^"]+)")/g;
const statusOf = (word = ''): TestStatus =>
  /^FAIL/.test(word) ? 'failed' : /^(OK|PASS)/.test(word) ? 'passed' : 'skipped';

export async function readCtest(xml: string, sources: Sources): Promise<ReportEntry[]> {
  const [suite] = await parseXml(xml).then((roots) => roots.filter(({ tag }) => tag === 'testsuite'));
  if (!suite) throw new Error('it has no <testsuite> element');
  const files = filesByTest(sources);
  const cases = suite.children.filter(({ tag }) => tag === 'testcase');
  return cases.flatMap((testcase) => {
    const { name = '', time } = testcase.attributes;
    const printed = testcase.children.find(({ tag }) => tag === 'system-out')?.text ?? '';
    const { status } = outcomeOfCase(testcase);
    const inner = testsPrinted(`${printed}\n`, files, sources);
    const file = inner.at(-1)?.file || (files.get(name) ?? '');
    const whole: ReportEntry = { file, name, status, message: printed, ms: Number(time) * 1000 || undefined };
    // The program has the last word: it may crash after its tests, or be meant to fail.
    const agrees = inner.length > 0 && inner.some((test) => test.status === 'failed') === (status === 'failed');
    return agrees ? inner : status === 'failed' ? [...inner, whole] : whole;
  });
}

function testsPrinted(printed: string, files: Map<string, string>, sources: Sources): ReportEntry[] {
  return [
    ...[...printed.matchAll(GOOGLETEST)].map(([, full = '', message, word]) => {
      // The parts that name a parameter or a type go last.
      const name = /(\w+)(?:\/\d+)?(\.\w+)/.exec(full)?.slice(1).join('') ?? full;
      return {
        file: files.get(name) ?? '',
        name: name === full ? name : `${name}[${full}]`,
        status: statusOf(word),
        message,
      };
    }),
    ...[...printed.matchAll(UNITY)].map(([, path = '', name, word, message]) => ({
      file: sources.fileAt(path),
      name,
      status: statusOf(word),
      message,
    })),
  ];
}

/** A name that a test macro declares, or else that of a program with one source file among the tests. */
function filesByTest(sources: Sources): Map<string, string> {
  const paths = [...sources.paths];
  const code = paths.filter((path) => /\.(c|cc|cpp|cxx)$/.test(path) && TESTLIKE.test(path));
  const files = new Map(code.map((path) => [posix.parse(path).name, path]));
  for (const list of paths.filter((path) => path.endsWith('CMakeLists.txt'))) {
    const text = sources.read(list);
    for (const [, program = '', words = ''] of text.matchAll(/\badd_executable\s*\(\s*(\S+)([^)]*)/gi)) {
      const [only, ...others] = words
        .split(/[\s"]+/)
        .map((word) => posix.join(posix.dirname(list), word))
        .filter((path) => code.includes(path));
      if (only && others.length === 0) files.set(program, only);
    }
    for (const [, name = '', program = ''] of text.matchAll(
      /\badd_test\s*\(\s*(?:NAME\s+)?(\S+)\s+(?:COMMAND\s+)?(?:\$<TARGET_FILE:)?([^\s)>]+)/gi,
    ))
      files.set(name, files.get(program) ?? '');
  }
  for (const path of code) {
    for (const [, suite, name, title] of sources.read(path).matchAll(DECLARED))
      files.set(title ?? `${suite}.${name}`, path);
  }
  return files;
}
