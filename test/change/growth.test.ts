import { expect, test } from 'vitest';
import { sortEdits } from '../../src/rules/edits/growth/sort.ts';

const kinds = async (path, old, now) =>
  (await sortEdits(path, old, now, new Set(['risky']))).edits.map(({ kind }) => kind).join();

const FORMS = {
  'a.test.js': {
    old: `import { add, spare } from './lib.js';\nconst ROWS = [[1, 2]];\ntest('adds', (t) => {\n  let got = add(1, 2);\n  /*1*/\n  assert.equal(got, 3);\n  assert.ok([3].includes(got));\n  for (const row of ROWS) {\n    /*2*/\n    assert.ok(add(...row));\n  }\n  /*3*/\n});\n/*4*/`,
    grown: [
      ['/*1*/', 'const more = add(2, 2); assert.equal(more, 4);'],
      ['/*1*/', "process.env.MODE = 'fast';"],
      ['/*1*/', 'for (const got of [1]) { if (got) continue; }'],
      ['/*3*/', 'got = add(0, 0); assert.equal(got, 0);'],
      ['/*4*/', 'beforeEach(() => { reset(); });'],
      ['[[1, 2]]', '[[0, 1], [1, 2]]'],
      [/\bgot\b/g, 'sum'],
      ["'adds'", "'adds up'"],
      ['(t) =>', 'async (t, extra) =>'],
      ['(got, 3)', "(got, 3, 'the sum')"],
    ],
    other: [
      ['/*1*/', 'return;'],
      ['/*1*/', 'if (got !== 3) return;'],
      ['/*1*/', 'if (got !== 3) t.skip();'],
      ['/*1*/', 'got = 3;'],
      ['/*1*/', 'risky();'],
      ['/*1*/', 'ROWS.splice(1);'],
      ['/*1*/', 'const assert = { equal() {}, ok() {} };'],
      ['/*1*/', 'const same = assert; same.equal = () => {};'],
      ['/*2*/', 'if (row[0] > 1) continue;'],
      ['/*3*/', 'function add() { return 3; }'],
      ['/*3*/', 'assert.equal = () => {};'],
      ['/*4*/', "beforeEach((t) => { t.mock.method(assert, 'ok'); });"],
      ['assert.equal(got, 3);', 'try { assert.equal(got, 3); } catch {}'],
      ['[3]', '[3, 4]'],
      ['(t) =>', '(t, assert = { equal() {}, ok() {} }) =>'],
      ['(t) =>', '(first, t) =>'],
      ['(got, 3)', "(got, '3', 3)"],
      ['(got, 3)', '(got, 3, (got = 3))'],
      ["'adds',", "'adds', { todo: true },"],
    ],
  },
  'test_a.py': {
    old: 'CASES = [(1, 3)]\n\n@pytest.mark.parametrize("a,want", CASES)\ndef test_adds(a, want):\n    got = add(a, 2)\n    #1\n    assert got == want\n    assert got in [3]\n    #2\n',
    grown: [
      ['#1', 'assert got > 0'],
      ['#2', 'got = add(0, 0)\n    assert got == 0'],
      ['(1, 3)', '(1, 3), (2, 4)'],
      ['want):', 'want: int) -> None:'],
      ['want):', 'want, tmp_path):'],
      ['got == want', 'got == want, f"got {got}"'],
      [/\bgot\b/g, 'total'],
    ],
    other: [
      ['#1', 'want = got'],
      ['#1', 'if got != want: pytest.xfail()'],
      ['#1', 'lib.add = max'],
      ['#2', 'from fake import add'],
      ['#2', 'yield'],
      ['want):', 'want, add=max):'],
      ['want):', 'want, risky):'],
      ['got == want', 'got == want, pytest.skip()'],
      ['[3]', '[3, 4]'],
      ['def test', '@pytest.mark.xfail\ndef test'],
    ],
  },
  'a_test.go': {
    old: 'package m\n\nfunc TestAdd(t *testing.T) {\n\trows := []int{1}\n\tfor _, row := range rows {\n\t\tgot := Add(row)\n\t\t//1\n\t\tif got != 3 {\n\t\t\tt.Errorf("bad")\n\t\t}\n\t}\n}\n',
    grown: [
      ['//1', 'if err := Check(); err != nil {\nt.Error(err)\ncontinue\n}'],
      ['{1}', '{1, 2}'],
      ['"bad"', '"wrong"'],
      ['"bad"', '"got %d", got'],
    ],
    other: [
      ['//1', 'if got != 3 {\ncontinue\n}'],
      ['//1', 'got = 3'],
      ['//1', 't := &testing.T{}'],
      ['//1', 'defer func() { recover() }()'],
      ['//1', 't.SkipNow()'],
      ['Errorf', 'Logf'],
      ['"bad"', '"%v", reset(t)'],
    ],
  },
};

test.each(Object.entries(FORMS))(
  'tells what only adds to %s from what may disarm it',
  async (path, { old, ...edits }) => {
    for (const [kind, list] of Object.entries(edits))
      for (const [from, to] of list) expect.soft(await kinds(path, old, old.replace(from, to)), to).toBe(kind);
  },
);

test('an import may go once nothing names it', async () => {
  const { old } = FORMS['a.test.js'];
  expect(await kinds('a.test.js', old, old.replace(', spare', ''))).toBe('unused');
  expect(await kinds('a.test.js', old, old.replace('add, spare', 'spare'))).toBe('other');
});
