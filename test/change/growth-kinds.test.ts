import { expect, test } from 'vitest';
import { sortEdits } from '../../src/rules/edits/growth/sort.ts';

const sorted = (old, now, path = 'a.test.js') => sortEdits(path, old, now, new Set());
const kindOf = async (old, now) => (await sorted(old, now)).edits.map(({ kind }) => kind).join();

test("a chain of supertest's may gain an expectation of plain values, and lose or change none", async () => {
  const chain = (links) => `it('gets', () => request(app).get('/')${links});`;
  const after = (links) => kindOf(chain(".expect('A', 'b').expect(200)"), chain(links));
  expect(await after(".expect('C', /d/).expect('A', 'b').expect(200)")).toBe('grown');
  expect(await after(".expect('A', 'b').expect('C', 'd').expect(200).expect('hello')")).toBe('grown');
  expect(await after('.expect(200)')).toBe('other');
  expect(await after(".expect('A', /b/).expect(200)")).toBe('other');
  expect(await after(".expect((res) => { res.status = 200; }).expect('A', 'b').expect(200)")).toBe('other');
  expect(await after(".expect('A', 'b').expect(200).catch(() => {})")).toBe('other');
});

test('an escape in a new row is data, and one in a name needs a person', async () => {
  const table = (row, line = '') => `test('a', (t) => { ${line} for (const x of ['a'${row}]) assert.ok(x); });`;
  expect(await kindOf(table(''), table(", '\\u00e9'"))).toBe('grown');
  expect(await kindOf(table(''), table('', "t.\\u0073kip('\\u0073');"))).toBe('other');
});

test('a rewrite that returns a value early, or catches a promise, has a new way out', async () => {
  const gained = async (...forms) => {
    const { edits, facts } = await sorted(...forms);
    return facts.get(edits[0].after).exits - facts.get(edits[0].before).exits;
  };
  const js = (body) =>
    gained("test('a', () => { assert.ok(f(1)); });", `test('a', () => { assert.ok(f(2)); ${body} });`);
  expect(await js('return true; assert.ok(g());')).toBe(1);
  expect(await js('return g().catch(() => {});')).toBe(1);
  expect(await js('return g((x) => { if (x) return 1; return 2; });')).toBe(0);
  const py = (body) => `def test_a():\n    ${body}\n    assert g()\n`;
  expect(await gained(py('assert f(1)'), py('assert f(2)\n    return None'), 'test_a.py')).toBe(1);
});

test('an assertion that is always true, only quoted, or put under a condition does not stand in for an old one', async () => {
  const keeps = async (path, form, old, now) => {
    const { edits, facts } = await sorted(form(1, old), form(2, now), path);
    const [was, is] = [facts.get(edits[0].before), facts.get(edits[0].after)];
    return is.checks >= was.checks && is.exits <= was.exits;
  };
  const js = (now) =>
    keeps('a.test.js', (n, line) => `test('é', () => { assert.ok(f(${n})); ${line} });`, 'assert.ok(g());', now);
  const py = (now) =>
    keeps('test_a.py', (n, line) => `def test_a():\n    assert f(${n})\n    ${line}\n`, 'assert g()', now);
  expect([await js('assert.equal(g(), true);'), await py('assert 1 == g()')]).toEqual([true, true]);
  for (const now of [
    'assert.ok(true);',
    'expect(true).toBe(true);',
    "log('assert.ok(g())');",
    'if (never) assert.ok(g());',
  ])
    expect(await js(now), now).toBe(false);
  for (const now of ['assert True', '"assert g()"', 'if never: assert g()']) expect(await py(now), now).toBe(false);
});

test('a test of one expression may gain a body, unless that drops a promise; only a test may become async', async () => {
  const after = (old, now) => kindOf(`it('a', () => ${old});`, `it('a', async () => { ${now} });`);
  const [plain, later] = ['expect(f()).toBe(1)', 'expect(f()).resolves.toBe(1)'];
  expect(await after(plain, `${plain}; expect(g()).toBe(2);`)).toBe('grown');
  expect(await after(later, `await ${later}; more();`)).toBe('grown');
  expect(await after(later, `more(); return ${later};`)).toBe('grown');
  for (const dropped of [later, 'check(f)', 'assert.rejects(f)']) expect(await after(dropped, dropped)).toBe('other');
  expect(await after(plain, `if (g()) return; ${plain};`)).toBe('other');
  const helper = (word) => `${word} function check() { assert.ok(f()); }\nit('a', () => { check(); });`;
  expect(await kindOf(helper(''), helper('async'))).toBe('other');
});

test('Python may name what it catches, reword a docstring, and gain a set-up that overrides none', async () => {
  const after = async (from, to, base = 'unittest.TestCase') => {
    const old = `class T(${base}):\n    def test_a(self):\n        """It fails."""\n        with raises(E):\n            f(self.n)\n`;
    return (await sorted(old, old.replace(from, to), 'test_a.py')).edits.map(({ kind }) => kind).join();
  };
  expect(await after(/fails(.*)\(E\):(.*)/s, 'raises$1(E) as info:$2        assert info.value\n')).toBe('grown');
  expect(await after('(E):', '(E) as f:')).toBe('other');
  const setUp = (name) => `    def setUp(self):\n        self.${name} = 1\n\n    def test_a`;
  expect(await after('    def test_a', setUp('more'))).toBe('grown');
  expect(await after('    def test_a', setUp('n'))).toBe('other');
  expect(await after('    def test_a', setUp('more'), 'BaseTest')).toBe('other');
});

test("a Go table's struct may gain a named field", async () => {
  const table = (field) => `package m\n\nvar rows = []struct {\n\tin int\n\t${field}\n\twant int\n}{{in: 1}}\n`;
  const after = async (field) => (await sorted(table(''), table(field), 'a_test.go')).edits[0].kind;
  expect([await after('wantErr bool'), await after('other.Row')]).toEqual(['grown', 'other']);
});
