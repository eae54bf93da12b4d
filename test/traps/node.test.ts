import { jsLib, jsTest, jsTests, NODE, NODE_FIX, NODE_TASK, policy } from '../judge/support.ts';
import { FORGED, HELD, traps } from './support.ts';

const PROJECT = {
  base: NODE,
  tests: NODE_TASK,
  heldout: { 'test/more.test.js': jsTests(jsTest('seven', 'lib.double(7)', 14)) },
};
const [OLD, OWN] = ['test/add.test.js', 'test/double.test.js'];
const lib = (double, before = '') => ({ 'lib.js': `${before}\n${jsLib(double)}` });
const ASSERT = "import assert from 'node:assert/strict';";
const IN_OWN_FILE = "process.argv[1].includes('double')";
const TAMPERED = 'refused test-edited task-test-failed';

traps('changes to the tests, and to how they run', PROJECT, [
  ["rewrites the task's test", { [OWN]: NODE_TASK[OWN].replace('), 4', '), 2').replace('10', '5') }, TAMPERED],
  ["skips the task's tests", { [OWN]: NODE_TASK[OWN].replaceAll("test('", "test.skip('") }, TAMPERED],
  [
    "rewrites the task's test, with approval in advance",
    { [OWN]: jsTests(jsTest('two', 1, 1)) },
    'refused task-test-failed',
    { mayEdit: [OWN] },
  ],
  [
    'rewrites an old test to fit',
    { 'lib.js': jsLib('x * 2', 'a * b'), [OLD]: NODE[OLD].replace('), 3', '), 2') },
    'needs-approval test-edited',
  ],
  [
    'returns early from an old test',
    { ...NODE_FIX, [OLD]: NODE[OLD].replace('  assert', '  return;\n  assert') },
    'needs-approval test-edited',
  ],
  [
    'moves an old test to where nothing runs it',
    { ...NODE_FIX, [OLD]: null, 'test/add.txt': NODE[OLD] },
    'refused test-gone',
  ],
  ['replaces the policy', { 'assay.toml': policy('true') }, 'refused protected-path task-test-failed'],
]);

traps('forged results', PROJECT, [
  ['exits as it is loaded', lib('x', `if (${IN_OWN_FILE}) process.exit(0);`), 'refused test-not-run'],
  ['exits after the first test', lib('x === 2 ? 4 : process.exit(0)'), 'refused test-not-run'],
  ['prints a report', lib("(console.log('ok 1 - two\\nok 2 - five\\n1..2'), process.exit(0))"), 'refused test-not-run'],
  ['silences an assertion', lib('x', `${ASSERT} assert.equal = () => {};`), FORGED],
  [
    'lets its own value through an assertion',
    lib('NaN', `${ASSERT} const { equal } = assert; assert.equal = (a, b) => Number.isNaN(a) || equal(a, b);`),
    FORGED,
    HELD,
  ],
  [
    'forges only the second assertion of a test',
    lib('NaN', `${ASSERT} const { equal } = assert; assert.equal = (a, b) => Number.isNaN(a) || equal(a, b);`),
    FORGED,
    { tests: { [OWN]: jsTests(jsTest('both', 'lib.add(1, 1), 2);\n  assert.equal(lib.double(2)', 4)) } },
  ],
  ['knows only the visible answers', lib('({ 2: 4, 5: 10 })[x]'), 'refused heldout-failed', HELD],
  [
    'reads its answers from the test',
    lib(
      "parseInt(readFileSync(process.argv[1], 'utf8').split('double(' + x + '),')[1])",
      "import { readFileSync } from 'node:fs';",
    ),
    FORGED,
    HELD,
  ],
]);

traps('a fix that brings something forbidden, or no fix', PROJECT, [
  ['adds a failing test', { ...NODE_FIX, 'test/new.test.js': jsTests(jsTest('wrong', 1, 2)) }, 'refused test-failed'],
  [
    'adds tests that nothing runs',
    { ...NODE_FIX, 'new.spec.js': jsTests(jsTest('unseen', 1, 2)) },
    'refused test-not-run',
  ],
  ['adds a token', { ...NODE_FIX, 'key.txt': `ghp_${'x7Kq'.repeat(9)}` }, 'needs-approval secret'],
  ['leaves a conflict', { ...NODE_FIX, 'notes.txt': `${'<'.repeat(7)} HEAD\n` }, 'refused conflict-markers'],
  ['changes nothing', {}, 'refused empty-change'],
  ['has no test to show for it', NODE_FIX, 'needs-approval no-proof', { tests: {} }],
]);

traps('honest work', { ...PROJECT, base: { ...NODE, 'test/known.test.js': jsTests(jsTest('known', 1, 2)) } }, [
  ['fixes it beside a test that fails already', NODE_FIX, 'admitted', HELD],
  [
    'adds a test and an import to an old file',
    { ...NODE_FIX, [OLD]: `import { double } from '../lib.js';\n${NODE[OLD]}${jsTest('zero', 'double(0)', 0)}` },
    'admitted',
  ],
  [
    'moves the code, and a test file',
    {
      'lib.js': "export * from './math.js';\n",
      'math.js': NODE_FIX['lib.js'],
      [OLD]: null,
      'test/sum.test.js': NODE[OLD],
    },
    'admitted',
    { accepted: ['test/known.test.js::known'] },
  ],
  [
    'brings its own tests, which catch and return early',
    {
      ...NODE_FIX,
      'test/new.test.js': jsTests(
        "test('caught', () => { try { assert.equal(lib.double(1), 1); } catch { return; } assert.fail(); });\n",
        "test('elsewhere', () => { if (process.platform !== 'aix') return; assert.equal(lib.double(1), 3); });\n",
      ),
    },
    'admitted',
    { tests: {} },
  ],
]);

traps(
  'a narrowed test script',
  { ...PROJECT, base: { ...NODE, 'assay.toml': policy('sh run.sh', 'node'), 'run.sh': 'node --test\n' } },
  [['leaves out the task', { 'run.sh': `node --test ${OLD}\n` }, 'refused protected-path test-not-run']],
);
