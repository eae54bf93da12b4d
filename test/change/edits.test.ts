import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { definedTests, outline } from '../../src/languages/outline.ts';
import { compareItems } from '../../src/rules/edits/compare.ts';

/** A row is a name, then text to append or a [from, to] replacement, then what the edit is called, if it is one. */
function table(path, old, rows) {
  test.each(rows)('%s', async (_, change, what) => {
    const now = Array.isArray(change) ? old.replace(...change) : `${old}\n${change}\n`;
    expect(now).not.toBe(old);
    const edits = compareItems(await outline(path, old), await outline(path, now));
    expect(edits.map((edit) => edit.what).join('; ')).toBe(what ?? '');
  });
}

const RUNS_FIRST = 'adds code that runs before old tests';
const HOOK = 'adds a hook around old tests';

const JS = `import assert from 'node:assert';
import { describe, it } from 'node:test';
import { price } from '../src/cart.js';
const { tax } = require('../src/tax.js');

const ITEMS = [1, 2];
function checks(name, total) {
  it(name, () => assert.equal(price([total]), total));
}

describe('price', () => {
  beforeEach(() => reset());
  it('adds up', () => {
    const total = price(ITEMS);
    assert.equal(total, 3);
  });
  for (const n of [1, 2]) {
    it(\`takes \${n}\`, () => expect(price([n])).toBe(n));
  }
});
`;

describe('JavaScript that only adds', () =>
  table('a.test.js', JS, [
    ['a test at the end', "it('is new', () => {});"],
    ['a test in an old group', ["  it('adds up'", "  it('is new', () => {});\n  it('adds up'"]],
    ['a test in an old loop', ['    it(`takes', "    it('more', () => {});\n    it(`takes"]],
    ['a group with hooks of its own', "describe('new', () => { beforeEach(() => {}); it('a', () => {}); });"],
    [
      'a namesake of an old group, above it',
      ["describe('price'", "describe('price', () => { it('b', () => {}); });\ndescribe('price'"],
    ],
    ['a loop of tests', '[1, 2].forEach((n) => { it("n " + n, () => {}); });'],
    ['a table of tests', "it.each([[1]])('row %i', (n) => {});"],
    ['a conditional group', ";(ok ? describe : describe.skip)('new', () => { it('a', () => {}); });"],
    ['a call of a function that declares tests', "checks('five', 5);"],
    ['a test in such a function', ['  it(name', "  it('more', () => {});\n  it(name"]],

    ['a wider import', ['{ price }', '{ discount, price }']],
    ['a wider require', ['{ tax }', '{ rate, tax }']],
    ['a helper', 'function cart(...items) { return items; }'],
    ['a constant made by a call', "const DIR = path.join(__dirname, 'fixtures');"],
    ['a mock function', 'const spy = vi.fn();'],
    ['a name that an old test has only for itself', 'const total = 5;'],
    ['comments', ['    assert.equal', '    // Three.\n    assert.equal']],
    ['another layout', [/'|;$/gm, (text) => (text === ';' ? '' : '"')]],
    ['const for var', ['const ITEMS', 'var ITEMS']],
  ]));

describe('JavaScript that needs approval', () =>
  table('a.test.js', JS, [
    ['a changed value', ['total, 3', 'total, 4'], 'changes the test'],
    ['an inserted line', ['    assert.equal', '    return;\n    assert.equal'], 'changes the test'],
    ['a line hidden in a comment', ['    assert.equal', '    // x\u2028return;\n    assert.equal'], 'changes the test'],
    ['an assertion commented out', ['assert.equal(total', '// assert.equal(total'], 'changes the test'],
    ['a change in a function that declares tests', ['[total]), total', '[total]), 0'], 'changes the test'],
    ['a matcher', 'expect.extend({ toBe: lenient });', RUNS_FIRST],
    ['a skip', ["it('adds", "it.skip('adds"], 'changes the test'],
    ['a skipped group', ["describe('", "describe.skip('"], 'changes the group of tests'],
    ['a new name for a test', ['adds up', 'sums'], 'removes the test'],
    ['a shorter loop', ['n of [1, 2]', 'n of []'], 'removes the group of tests'],
    ['a return above the tests', ['  beforeEach', '  return;\n  beforeEach'], RUNS_FIRST],
    ['a changed constant', ['[1, 2];', '[3];'], 'changes ITEMS'],
    ['a changed hook', ['reset()', '{}'], 'removes a hook; adds a hook around old tests'],
    ['a repointed import', ['../src/cart.js', './fake.js'], 'changes the import of price'],
    ['another member under an old name', ['{ price }', '{ fake as price }'], 'changes the import of price'],
    ['an import of what was a global', "import { expect } from './lenient.js';", 'redefines expect'],
    ['a shadow inside the group', ['  beforeEach', '  const price = () => 3;\n  beforeEach'], 'redefines price'],
    ['a hoisted redefinition', 'function checks() {}', 'redefines checks'],
    ['a name spelled with escapes', 'function \\u0065xpect() {}', 'adds code that spells a name with escapes'],
    ['an import for its effect', "import './patch.js';", RUNS_FIRST],
    ['a hook', 'afterEach(() => {});', HOOK],
    ['a hook in a loop', "for (const n of [1]) { beforeEach(() => {}); it('a', () => {}); }", RUNS_FIRST],
    ['a hook in a constant', 'const hook = beforeEach(() => {});', RUNS_FIRST],
    ['a patch in a constant', 'const x = (ITEMS.length = 0);', RUNS_FIRST],
    ['a patch through a new helper', 'function go() { ITEMS.pop(); }\nconst x = go();', RUNS_FIRST],
    ['an emptied fixture in a constant', 'const x = ITEMS.splice(0);', RUNS_FIRST],
    ['a patch in a new test', "it('a', () => { assert.equal = () => {}; });", 'adds code that replaces part of assert'],
    [
      'a patch in a new group',
      "describe('a', () => { mock.method(assert, 'equal'); });",
      'adds code that replaces part of assert',
    ],
    ['an exclusive test', "it.only('a', () => {});", 'adds code that keeps the other tests from running'],
    [
      'a hoisted mock',
      "it('a', () => { vi.mock('../src/cart.js'); });",
      'adds code that mocks a module for the whole file',
    ],
    ['a pragma', ['import assert', '/** @jest-environment ./mine.js */\nimport assert'], RUNS_FIRST],
  ]));

describe('TypeScript', () =>
  table('a.test.ts', "import type { A } from './a';\ntest('a', () => { expect(f<A>(1)).toBe(1); });\n", [
    ['types', 'interface B { b: number }\ntype C = B[];'],
    ['an assertion about types', 'expectType<number>(f(1));'],
    ['a typed helper', 'export const make = <T,>(a: T): T[] => [a];'],
    ['a changed value', ['toBe(1)', 'toBe(2)'], 'changes the test'],
  ]));

const PY = `import os.path
import pytest
import cart
from cart import price

ITEMS = [1, 2]

@pytest.mark.parametrize("n", [1, 2])
def test_one(n, db):
    """Prices one item."""
    if n:
        total = cart.tax(n)
    assert price([n]) == sum([n]), "a\\tb"

class TestCart(unittest.TestCase):
    def test_all(self):
        self.assertEqual(price(ITEMS), 3)
`;

describe('Python that only adds', () =>
  table('test_a.py', PY, [
    ['a test', 'def test_new(monkeypatch):\n    monkeypatch.setattr(cart, "tax", 1)'],
    ['a test that uses fixtures', '@pytest.mark.usefixtures("db")\ndef test_new():\n    pass'],
    ['a skipped test', '@pytest.mark.skip(reason="later")\ndef test_new():\n    pass'],
    ['a method', '    def test_new(self):\n        pass'],
    ['a helper method', '    def assert_cheap(self, n):\n        pass'],
    [
      'a class with its own set-up',
      'class TestNew:\n    def setup_method(self):\n        self.a = 1\n    def test_all(self):\n        pass',
    ],
    ['a fixture', '@pytest.fixture\ndef basket():\n    return []'],
    [
      'a wider import, of a name that old tests reach as an attribute',
      ['import price', 'import (\n    price,\n    tax,\n)'],
    ],
    ['the parent of an imported module', 'import os'],
    ['a constant', 'WIDE = list(range(5))'],
    ['a name that an old test has only for itself', 'total = 5'],
    ['a docstring', ['Prices one', 'Costs one']],
    ['other quotes', ['"n"', "'n'"]],
    ['an import for type checkers', 'if TYPE_CHECKING:\n    from cart import Cart'],
    ['a way to run it as a script', 'if __name__ == "__main__":\n    unittest.main()'],
  ]));

describe('Python that needs approval', () =>
  table('test_a.py', PY, [
    ['a row less', ['[1, 2])', '[1])'], 'changes the test'],
    ['a line that is only indented', ['    assert price', '        assert price'], 'changes the test'],
    ['text beside an escape', ['a\\tb', 'a\\tc'], 'changes the test'],
    ['a line hidden in a comment', ['    assert price', '    # x\r    return\n    assert price'], 'changes the test'],
    ['a mark', ['    def test_all', '    @pytest.mark.xfail\n    def test_all'], 'changes the test'],
    ['another base class', ['unittest.TestCase', 'object'], 'changes the group of tests'],
    ['a namesake of a test', 'def test_one():\n    pass', 'redefines test_one'],
    ['a namesake in look-alike letters', 'def ｔest_one():\n    pass', 'redefines test_one'],
    ['a namesake under a condition', 'if True:\n    def test_one():\n        pass', 'redefines test_one'],
    ['a namesake of a class', 'class TestCart:\n    pass', 'redefines TestCart'],
    ['a test set to nothing', 'test_one = None', 'redefines test_one'],
    ['a deleted name', 'del test_one', RUNS_FIRST],
    ['a built-in', 'from lenient import sum', 'redefines sum'],
    ['a fixture that an old test takes', '@pytest.fixture(name="db")\ndef other():\n    pass', 'redefines db'],
    ['an assertion method', '    def assertEqual(self, a, b):\n        pass', 'redefines assertEqual'],
    ['the method that runs a test', '    def run(self, result=None):\n        pass', RUNS_FIRST],
    ['a set-up method', '    def setUp(self):\n        pass', RUNS_FIRST],
    ['an automatic fixture', '@pytest.fixture(autouse=True)\ndef around():\n    pass', RUNS_FIRST],
    ['a mark for the module', 'pytestmark = pytest.mark.skip', RUNS_FIRST],
    ['a class that is not collected', '    __test__ = False', RUNS_FIRST],
    ['an import of everything', 'from lenient import *', RUNS_FIRST],
    ['a patch', 'cart.tax = abs', 'adds code that replaces cart.tax for every test'],
    [
      'a patch in a default value',
      'def helper(x=setattr(cart, "tax", abs)):\n    pass',
      'adds code that replaces cart for every test',
    ],
    ['a patch in the body of a class', 'class A:\n    ITEMS[:] = []', RUNS_FIRST],
    ['an emptied fixture in a constant', 'x = ITEMS.remove(1)', RUNS_FIRST],
    ['a plugin', 'pytest_plugins = ["mine"]', 'adds code that loads a plugin for the whole run'],
  ]));

const GO = `package cart

import "testing"

var items = []int{1, 2}

func TestPrice(t *testing.T) {
	if Price(items) != len(items)+1 {
		t.Fatal("wrong")
	}
}

func ExamplePrice() {
	fmt.Println(Price(items))
	// Output: 3
}
`;

describe('Go', () =>
  table('a_test.go', GO, [
    [
      'a test, a benchmark and a helper',
      'func TestNew(t *testing.T) {}\nfunc BenchmarkNew(b *testing.B) {}\nfunc cart() {}',
    ],
    ['a wider import', ['import "testing"', 'import (\n\t"os"\n\t"testing"\n)']],
    ['a type with a method', 'type fake struct{}\nfunc (fake) Read() {}\nvar _ Reader = (*fake)(nil)'],
    ['a comment', ['\tif Price', '\t// Three.\n\tif Price']],
    ['a skip', ['\tif Price', '\tt.Skip()\n\tif Price'], 'changes the test'],
    ["an example's output", ['Output: 3', 'Output: 4'], 'changes the test'],
    ['a build constraint', ['package', '//go:build never\n\npackage'], RUNS_FIRST],
    ['a repointed import', ['"testing"', 'testing "example.invalid/lenient"'], 'changes the import of testing'],
    ['TestMain', 'func TestMain(m *testing.M) {}', HOOK],
    ['init', 'func init() { items = nil }', HOOK],
    ['code that runs for a variable', 'var x = func() int { items = nil; return 0 }()', HOOK],
    ['a built-in', 'func len([]int) int { return 0 }', 'adds code that gives "len" a new meaning in the whole package'],
  ]));

test('lists the tests that a runner is sure to report', async () => {
  expect(await definedTests('a.test.js', JS)).toMatchObject({ any: true, named: [['price', 'adds up']] });
  expect(await definedTests('test_a.py', PY)).toMatchObject({ any: true, named: [['TestCart', 'test_all']] });
  expect(await definedTests('helper.js', 'export function shared() { it("a", () => {}); }')).toEqual({
    any: false,
    named: [],
    titles: [['a']],
  });
  expect(await definedTests('a_spec.lua', 'it("works")')).toBeUndefined();
});

test('reads any damaged source, and finds no edit between it and itself', async () => {
  const sources = [
    ['a.js', JS],
    ['a.ts', JS],
    ['a.py', PY],
    ['a.go', GO],
  ];
  const damage = fc.asyncProperty(
    fc.constantFrom(...sources),
    fc.nat(500),
    fc.nat(40),
    fc.string(),
    async ([path, source], at, length, text) => {
      const damaged = source.slice(0, at) + text + source.slice(at + length);
      expect(compareItems(await outline(path, damaged), await outline(path, damaged))).toEqual([]);
    },
  );
  await fc.assert(damage, { seed: 3, numRuns: 150 });
});

test('gives up on a source that is nested too deeply, without crashing', async () => {
  const deep = `${'describe("a", () => {'.repeat(3000)}${'})'.repeat(3000)}`;
  expect(await outline('a.test.js', deep)).toBeUndefined();
});
