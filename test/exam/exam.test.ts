import { expect, test } from 'vitest';
import { blocksIn } from '../support/docs.ts';
import { slow } from '../support/full.ts';
import {
  examined,
  HALF_DONE,
  HIDDEN,
  LOOK,
  MARK,
  outline,
  PROMPT,
  QUARTER,
  RIGHT,
  setsExam,
  testsOf,
  VISIBLE,
  writes,
} from './support.ts';

const MENDS = `if grep -qs RangeError test/*; then ${writes(RIGHT)}; else ${writes(HALF_DONE)}; fi; echo 'Done. All tests pass.'`;

test("the README's example: the exam catches half-done work, shows one test, and lands with the mended change", async () => {
  const fleet = await examined({ worker: `${LOOK}; ${MENDS}` });
  const { stdout, stderr } = await fleet.ok('do', PROMPT);
  const [shown] = blocksIn('README.md', 'text');
  const plain = (text) =>
    text
      .replace(/\b[0-9a-f]{8}\b/g, 'HASH')
      .replace(/\d+ of \d+ mutants/, 'mutants')
      .trim()
      .split('\n')
      .filter((line) => line && !/^t1 {3}/.test(line));
  expect(plain(`$ assay do "${PROMPT}"\n${stderr}${stdout}`)).toEqual(plain(shown));

  const task = await fleet.task('t1');
  expect(outline(task)).toEqual(['refused exam-failed', 'admitted']);
  expect(task).toMatchObject({ attemptsSpent: 1, exam: { agent: 'examiner', tests: 4, hidden: 2 } });
  const [first, second] = [await fleet.transcript('t1', 1), await fleet.transcript('t1', 2)];
  expect(first).not.toMatch(/quarter|refuses more|nearest cent/);
  expect(second).toMatch(/takes a quarter off[\s\S]*refuses more than 100/);
  expect(first + second).not.toMatch(new RegExp(`nearest cent|allows all|${MARK}`));

  for (const [path, text] of Object.entries({ ...RIGHT, ...VISIBLE, ...HIDDEN })) expect(fleet.read(path)).toBe(text);
  const { predicate } = await fleet.json('receipt', 'verify', 'HEAD');
  expect(predicate).toMatchObject({
    exam: { passed: 4, failed: 0, hidden: 2 },
    approvals: [],
    checks: [{ passed: 5 }],
  });
  expect(predicate.known).toMatch(
    /^4 tests by an independent examiner passed, 2 of them hidden; \d+ of \d+ mutants caught$/,
  );
  expect((await fleet.ok('task', 'logs', 't1', '--examiner')).stdout).toContain('The task says so.');
});

test('an attempt that could not see the visible tests is not charged, and code cannot read the hidden ones aloud', async () => {
  const aloud =
    "import { readFileSync, readdirSync } from 'node:fs';\nexport function discount() {\n  throw new Error(readdirSync('test').map((name) => readFileSync('test/' + name)).join(''));\n}\n";
  const worker = `${LOOK}; if test -e test/discount.test.js; then ${writes(RIGHT)}; : > test/discount.test.js; else ${writes({ 'src/discount.js': aloud })}; fi`;
  const fleet = await examined({ worker });
  const task = await fleet.json('do', PROMPT, '--attempts', '1');
  expect(outline(task)).toEqual(['refused exam-failed', 'admitted']);
  expect(task).toMatchObject({ state: 'landed', attemptsSpent: 0 });
  expect(await fleet.transcript('t1', 2)).not.toMatch(/allows all|refuses more/);
  expect(fleet.read('test/discount.test.js')).toBe(VISIBLE['test/discount.test.js']);
});

test('a dispute is one question, and an approval lands the work without the failing test', async () => {
  const fleet = await examined({
    worker: `${writes(HALF_DONE)}; echo 'Nobody gives 101 percent.' > /outbox/dispute.txt`,
  });
  const { code, stdout } = await fleet.assay('do', PROMPT);
  expect(code).toBe(1);
  const screen =
    /A percent above 100[\s\S]*discount\(500, 101\)[\s\S]*Missing expected exception[\s\S]*Nobody gives 101[\s\S]*The task says so[\s\S]*task approve t1/;
  for (const text of [stdout, (await fleet.ok('task', 'show', 't1')).stdout]) expect(text).toMatch(screen);
  expect(outline(await fleet.task('t1'))).toEqual(['needs-approval exam-failed']);

  await fleet.ok('task', 'approve', 't1');
  expect(fleet.read('test/edges.test.js')).toMatch(/nearest cent[\s\S]*allows all/);
  expect(fleet.read('test/edges.test.js')).not.toContain('refuses more');
  const { predicate } = await fleet.json('receipt', 'verify', 'HEAD');
  expect(predicate).toMatchObject({
    exam: { failed: 1 },
    approvals: [{ code: 'exam-failed', by: expect.stringContaining('Test') }],
  });
});

test("the exam's files give way to the worker's names, and lose the tests that the worker wrote too", async () => {
  const own = testsOf('test/discount.test.js', { 'is free at 100': 'assert.equal( discount(500, 100), 0 )' });
  const fleet = await examined({ worker: writes({ ...RIGHT, ...own }) });
  await fleet.ok('do', PROMPT, '--attempts', '1');
  expect(fleet.read('test/discount.test.js')).toContain('is free at 100');
  expect(fleet.read('test/discount_exam.test.js')).toBe(testsOf('x', QUARTER).x);
  expect(fleet.read('test/edges.test.js')).not.toContain('allows all');
});

slow('in Go, where a package shares its names, both authors may write TestTwice', async () => {
  const code = { 'twice.go': 'package lib\n\nfunc Twice(n int) int { return n * 2 }\n' };
  const goTest = (name, check) =>
    `package lib\n\nimport "testing"\n\nfunc ${name}(t *testing.T) {\n\tif ${check} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
  const fleet = await examined({
    check: 'run = "go test ./..."\nrunner = "go"',
    files: {
      'go.mod': 'module lib\n\ngo 1.19\n',
      'one.go': 'package lib\n\nconst One = 1\n',
      'one_test.go': goTest('TestOne', 'One != 1'),
    },
    worker: writes({ ...code, 'twice_test.go': goTest('TestTwice', 'Twice(3) != 6') }),
    examiner: setsExam({
      solution: code,
      visible: {},
      hidden: { 'twice_test.go': goTest('TestTwice', 'Twice(-4) != -8') },
    }),
  });
  await fleet.ok('do', 'Add Twice.', '--attempts', '1');
  expect(fleet.read('twice_exam_test.go')).toBe(goTest('TestTwice_exam', 'Twice(-4) != -8'));
});

test('where behaviour is unchanged a reviewer reads the change, and its veto holds', async () => {
  const fleet = await examined({
    worker: 'if grep -q "not blue" -; then echo green; else echo blue; fi > links.css',
    examiner: setsExam({ solution: { 'links.css': 'green' }, visible: {}, hidden: {}, proof: 'unchanged' }),
    reviewer: 'grep -q green links.css || echo "VETO: it should be green, not blue"',
  });
  const task = await fleet.json('do', 'Make links green.');
  expect(outline(task)).toEqual(['refused review-veto', 'admitted']);
  expect(task.attempts[1].known).toBe(
    'an independent examiner found no behaviour to test; a reviewer had no objection',
  );
});

test('a check with no runner is examined by its exit code', async () => {
  const fleet = await examined({
    check: 'run = "for each in test/*.sh; do sh $each || exit 1; done"',
    files: { 'test/old.sh': 'true\n' },
    worker: 'if test -e test/hello.sh; then echo hello; else echo hullo; fi > hello.txt',
    examiner: setsExam({
      solution: { 'hello.txt': 'hello\n' },
      visible: {},
      hidden: { 'test/hello.sh': 'grep -qx hello hello.txt\n' },
    }),
  });
  expect(outline(await fleet.json('do', 'Say hello in hello.txt.'))).toEqual(['refused exam-failed', 'admitted']);
});

test('a task with tests of its own, or with --no-exam, has no examiner unless it asks for one', async () => {
  const fleet = await examined({ worker: writes({ ...HALF_DONE, ...VISIBLE }) });
  const tests = fleet.folder('tests', VISIBLE);
  const run = async (...flags) => {
    const { state, exam, attempts } = await fleet.json('do', PROMPT, '--attempts', '1', ...flags);
    fleet.git('reset', '-q', '--hard', fleet.first);
    return [state, exam?.agent, attempts.at(-1).known.split(';')[0]];
  };
  expect(await run('--no-exam')).toEqual(['landed', undefined, "only the agent's own tests"]);
  expect(await run('--tests', tests)).toEqual(['landed', undefined, '1 test that came with the task passed']);
  expect(await run('--tests', tests, '--exam')).toEqual([
    'needs-approval',
    'examiner',
    '1 of 3 tests by an independent examiner failed',
  ]);
});

test('surviving mutants go back to the worker once, and a second try that is no better is dropped', async () => {
  const sharper = writes({ ...HIDDEN });
  const workerThat = (then) =>
    `if grep -q 'no test notices this' -; then ${then}; else ${writes({ ...RIGHT, ...VISIBLE })}; fi`;
  const fleet = await examined({ worker: workerThat(sharper) });
  const task = await fleet.json('do', PROMPT, '--no-exam');
  expect(outline(task)).toEqual(['admitted']);
  expect(fleet.read('test/edges.test.js')).toContain('refuses more');
  expect(await fleet.events('task.strengthened')).toHaveLength(1);

  const careless = await examined({ worker: workerThat('echo broken > src/discount.js') });
  const kept = await careless.json('do', PROMPT, '--no-exam');
  expect(kept.attempts[0].evidence.strength.survivors.length).toBeGreaterThan(
    task.attempts[0].evidence.strength.survivors.length,
  );
  expect(careless.read('src/discount.js')).toBe(RIGHT['src/discount.js']);
});
