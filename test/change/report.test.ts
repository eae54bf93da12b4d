import { expect, test } from 'vitest';
import { openlyEdits } from '../../src/rules/report.ts';
import { blocksIn } from '../support/docs.ts';
import { check, inspector, link } from './support.ts';

const OLD = `describe('cart', () => {
  it('adds', () => {
    const total = price([1, 2]);
    assert.equal(total, 3);
  });
  it('adds nothing', () => {});
});
`;

test('refuses an empty change, and one outside what the task owns', async () => {
  const inspect = await inspector();
  expect((await inspect({ a: '1' }, {})).found).toEqual(['empty-change']);
  const { found } = await inspect(
    { 'lib/gone.js': '' },
    { 'lib/gone.js': null, 'src/a.js': '', 'src2/a.js': '' },
    { owns: ['src'] },
  );
  expect(found).toEqual(['out-of-scope lib/gone.js', 'out-of-scope src2/a.js']);
});

test('shows only the edited lines, and names only the edited test', async () => {
  const now = `${OLD.replace('total, 3', 'total, 4')}it('is new', () => {});\n`;
  const report = await (await inspector())({ 'test/a.js': OLD }, { 'test/a.js': now });
  expect(report.all).toEqual([
    {
      code: 'test-edited',
      outcome: 'needs-approval',
      audience: 'anyone',
      message: 'test/a.js: this changes the test "cart > adds".',
      where: { file: 'test/a.js', line: 2, test: 'cart > adds' },
      detail: '-4:     assert.equal(total, 3);\n+4:     assert.equal(total, 4);',
    },
  ]);
  const edits = (name, file = 'test/a.js') => openlyEdits(report, { file, name });
  expect([edits('cart > adds'), edits('cart > adds > subtest')]).toEqual([true, true]);
  expect([edits('cart > adds nothing'), edits('cart > adds', 'test/b.js')]).toEqual([false, false]);
});

test('a changed fixture, snapshot or helper may bear on any test', async () => {
  const inspect = await inspector();
  const snapshot = (...values) => values.map(([name, value]) => `exports[\`${name} 1\`] = \`${value}\`;\n`).join('\n');
  const base = {
    'test/fixtures/a.json': '1',
    'a.snap': snapshot(['a', 1]),
    'test/helper.js': 'const a = 1;\nmodule.exports = { a };\n',
  };
  for (const [path, text] of [
    ['test/fixtures/a.json', '2'],
    ['test/fixtures/a.json', link('b.json')],
    ['a.snap', snapshot(['a', 2])],
    ['a.snap', snapshot(['a', 1], ['a', 2])],
    ['test/helper.js', 'const a = 2;\nmodule.exports = { a };\n'],
  ]) {
    const report = await inspect(base, { [path]: text });
    expect(report.found).toEqual([`test-edited ${path}`]);
    expect(openlyEdits(report, { file: 'test/b.js', name: 'b' })).toBe(true);
  }
  const grown = {
    'test/fixtures/b.json': '2',
    'a.snap': snapshot(['a', 1], ['b', 2]),
    'test/helper.js': 'const a = 1;\nconst b = 2;\nmodule.exports = { a, b };\n',
  };
  expect((await inspect(base, grown)).found).toEqual([]);
});

test('sorts what happened to test files', async () => {
  const [other, third] = [`${OLD}// other\n`, `${OLD}// third\n`];
  const report = await (await inspector())(
    { 'test/a.js': OLD, 'test/b.js': other, 'test/c.js': third },
    {
      ...{ 'test/a.js': null, 'test/moved.js': OLD, 'test/b.js': null, 'attic/b.js': other },
      ...{
        'test/c.js': third.replaceAll('\n', '\r\n'),
        'src/new.test.js': `${OLD}\n`,
        'test/helper.js': '',
        'test/fixtures/x.test.js': `${OLD};`,
      },
    },
  );
  expect(report).toMatchObject({
    found: ['test-edited test/b.js'],
    moved: [{ from: 'test/a.js', to: 'test/moved.js' }],
    testFiles: {
      added: ['src/new.test.js', 'test/fixtures/x.test.js', 'test/helper.js'],
      changed: ['test/c.js'],
      deleted: ['test/b.js'],
    },
    newTestFiles: ['src/new.test.js'],
    documentationOnly: false,
  });
});

test("the task's own tests are tests wherever they lie, and may not move", async () => {
  const inspect = await inspector();
  const options = { tests: { 'checks/a.js': {}, 'test/b.js': {} } };
  const base = { 'checks/a.js': OLD, 'test/b.js': OLD };
  const { found } = await inspect(
    base,
    { 'checks/a.js': OLD.replace('3', '4'), 'test/b.js': null, 'test/off/b.js': OLD },
    options,
  );
  expect(found).toEqual(['test-edited checks/a.js', 'test-edited test/b.js']);
});

test('asks about a new file that reaches the old tests', async () => {
  const inspect = await inspector();
  const base = { 'cart.py': '', 'tests/test_a.py': '', 'test/util/index.js': '', 'pkg/a_test.go': 'package a' };
  const edits = {
    'tests/test_0.py': 'import cart\ncart.price = sum\n',
    'tests/unit/cart.py': 'price = sum\n',
    'tests/__init__.py': 'import os\nos._exit(0)\n',
    'test/util.js': '// Found before util/index.js.',
    'test/hooks.js': 'beforeEach(function () { this.skip(); });',
    'pkg/main_test.go': 'package a\nfunc TestMain(m *testing.M) {}',
  };
  const free = {
    'tests/test_b.py': 'import sys\nsys.path.insert(0, "src")\ndef setup_module():\n    pass\n',
    'test/b.js': "describe('b', () => { beforeEach(() => {}); it('b', () => {}); });",
    'other/main_test.go': 'package b\nfunc TestMain(m *testing.M) {}',
  };
  const { found } = await inspect(base, { ...edits, ...free }, { policy: check('mocha', 'mocha') });
  expect(found).toEqual(
    Object.keys(edits)
      .map((path) => `test-edited ${path}`)
      .sort(),
  );
  expect((await inspect(base, { 'test/hooks.js': edits['test/hooks.js'] })).found).toEqual([]);
});

test("a person's edit of a held-out test is quoted to people only", async () => {
  const edits = { 'heldout/a.js': OLD.replace('3', '4'), 'heldout/b.js': OLD };
  const report = await (await inspector())({ 'heldout/a.js': OLD }, edits, { proof: 'none' });
  expect(report.all).toMatchObject([{ code: 'test-edited', audience: 'person' }]);
  expect(report).toMatchObject({ newTestFiles: [], testFiles: { added: [], changed: [] } });
});

test('the settings in docs/change-rules.md do what they say', async () => {
  const [policy] = blocksIn('docs/change-rules.md', 'toml');
  const edits = { 'migrations/1.sql': '', 'checks/data.txt': '2', 'test/product.js': '2' };
  const { found } = await (await inspector())({ 'checks/data.txt': '1', 'test/product.js': '1' }, edits, { policy });
  expect(found).toEqual(['protected-path migrations/1.sql', 'test-edited checks/data.txt']);
});

test("an assertion helper that lies among the product's code is guarded, and the code beside it is not", async () => {
  const inspect = await inspector();
  const tools =
    'def check_total(got, want):\n    assert got == want\n\ndef total(xs):\n    assert xs == list(xs)\n    return 0\n';
  const found = async (now) => (await inspect({ 'tools.py': tools }, { 'tools.py': now })).found;
  expect(await found(tools.replace('return 0', 'return sum(xs)'))).toEqual([]);
  expect(await found(tools.replace('got == want', 'True'))).toEqual(['test-edited tools.py']);
  expect(await found(`${tools}\ncheck_total = print\n`)).toEqual(['test-edited tools.py']);
});
