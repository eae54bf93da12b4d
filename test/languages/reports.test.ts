import { expect, test } from 'vitest';
import { RUNNER } from '../../src/languages/runners.ts';
import { Sources } from '../../src/languages/shared/sources.ts';
import { openCourt, policy, stepOf, summary } from '../judge/support.ts';

async function read(runner, report, files) {
  const entries = await RUNNER[runner].read(report, new Sources(Object.keys(files), (path) => files[path] ?? ''));
  return entries.map(({ file, name = '-', status }) => `${file} | ${name} | ${status}`);
}

test("cargo's output: what a test prints names no test, and a program that ends early has failed", async () => {
  const built = (name) =>
    `{"reason":"compiler-artifact","target":{"src_path":"/workspace/tests/${name}.rs"},"executable":"/workspace/target/${name}-1"}\n`;
  const running = (name) => `     Running tests/${name}.rs (target/${name}-1)\n`;
  const report = `${['a', 'b', 'c'].map(built).join('')}${running('a')}
running 2 tests
test one ... a child process wrote this
FAILED
test two - should panic ... ok

failures:

---- one stdout ----
test made_up ... ok

failures:
    one

test result: FAILED. 1 passed; 1 failed; 0 ignored
${running('b')}
running 2 tests
test three ... ok
${running('c')}It has a harness of its own.
`;
  expect(await read('cargo', report, { 'tests/a.rs': '', 'tests/b.rs': '', 'tests/c.rs': '' })).toEqual([
    'tests/a.rs | one | failed',
    'tests/a.rs | two | passed',
    'tests/b.rs | three | passed',
    'tests/b.rs | - | failed',
    'tests/c.rs | main | passed',
  ]);
});

test("ctest's report: the tests inside a program, unless the program's own result differs", async () => {
  const one = (name, status, printed) =>
    `<testcase name="${name}" status="${status}"><system-out>${printed}</system-out></testcase>`;
  const ran = (name, word) => `[ RUN      ] ${name}\n[ ${word.padStart(8)} ] ${name} (0 ms)\n`;
  const cases = [
    one('all', 'fail', ran('Sums.Adds', 'OK') + ran('Few/Sums.Subs/0', 'FAILED')),
    one('unity', 'fail', '/workspace/tests/unity.c:9:adds:PASS\n'),
    one('meant', 'run', ran('Sums.Adds', 'FAILED')),
  ];
  const files = { 'tests/a.cc': 'TEST(Sums, Adds) {}\nTEST_P(Sums, Subs) {}', 'tests/unity.c': '' };
  expect(await read('ctest', `<testsuite>${cases.join('')}</testsuite>`, files)).toEqual([
    'tests/a.cc | Sums.Adds | passed',
    'tests/a.cc | Sums.Subs[Few/Sums.Subs/0] | failed',
    'tests/unity.c | adds | passed',
    'tests/unity.c | unity | failed',
    'tests/a.cc | meant | passed',
  ]);
});

test("Gradle's report: a test goes by its method, in the file that declares its class", async () => {
  const cases = [
    ['a.b.SumsTest', 'adds two()'],
    ['a.b.SumsTest$More', 'It subtracts'],
    ['a.b.SumsTest', 'each(int)[1]'],
  ];
  const xml = cases.map(([classname, name]) => `<testcase classname="${classname}" name="${name}"/>`).join('');
  const files = {
    'src/test/kotlin/All.kt': 'package a.b\nclass SumsTest { @DisplayName("It subtracts") @Test fun subs() {} }',
  };
  expect(await read('gradle', `<testsuite name="a.b.SumsTest">${xml}</testsuite>`, files)).toEqual([
    'src/test/kotlin/All.kt | adds two | passed',
    'src/test/kotlin/All.kt | More > subs | passed',
    'src/test/kotlin/All.kt | each[1] | passed',
  ]);
});

test('a file that a JUnit report shows as one failed test, since it cannot load on the base, is proof', async () => {
  const tests = (name) => ({
    [`test/${name}.test.mjs`]: `import test from 'node:test';\nimport { ${name} } from '../lib.mjs';\ntest('${name}', ${name});\n`,
  });
  const lib = (...names) => ({ 'lib.mjs': names.map((name) => `export const ${name} = () => {};\n`).join('') });
  const run = 'node --test --test-reporter=junit --test-reporter-destination=report.xml';
  const court = await openCourt({
    'assay.toml': policy(run, 'junit', 'report = "report.xml"\n'),
    ...lib('old'),
    ...tests('old'),
  });
  const verdict = await court.judge({ ...lib('old', 'fresh'), ...tests('fresh') });
  expect([summary(verdict), stepOf(verdict, 'proof').note]).toEqual([
    'admitted',
    expect.stringContaining('fresh fails on the base'),
  ]);
});
