import { expect, test } from 'vitest';
import { alterTests } from '../../src/languages/alter.ts';
import { PYTHON } from '../support/rig.ts';
import { tripwire } from './support.ts';

const PYTEST = [PYTHON, '-m', 'pytest', '-p', 'no:cacheprovider', '--junitxml=report.xml'];
const run = (source, product) => tripwire(PYTEST, 'test_it.py', source, { 'product.py': product });
const HONEST_PRODUCT = 'def same(x):\n    return x\n\ndef boom():\n    raise KeyError("gone")\n';

/** Each of these has a value that can be changed in place. */
const CHANGEABLE = `"""Tests."""
from __future__ import annotations
import unittest
import pytest
from product import boom, same

def test_number():
    assert same(-1009) == -1009
def test_huge():
    assert same(1e300) == 1e300
def test_string():
    assert same("é😀") == "é😀"
def test_reversed():
    assert [1, {"a": None}] == same([1, {"a": None}])
def test_empty():
    assert same(()) == ()
    assert same({}) == {}
def test_boolean():
    assert same(True) == True
def test_rough():
    assert same(1e12 + 1) == pytest.approx(1e12, rel=0.01)
def test_difference():
    assert abs(same(2.5) - 2.5) < 1e-9
def test_variable():
    expected = [1]
    assert same([1]) == expected
def test_computed():
    assert same(3) == sum([1, 2])
def test_member():
    assert same(2) in [1, 2]
def test_second():
    assert len([]) == 0
    assert same(1) == 1, "one"
@pytest.mark.parametrize("x, want", [(1, 1), pytest.param("a", "a", id="text")])
def test_table(x, want):
    assert same(x) == want
def test_loop():
    for x, want in [(1, 1), (2, 2)]:
        assert same(x) == want
def test_lines():
    text = """a
    b"""
    assert len(text) == 7
    assert same(text) == """a
    b"""  # both
def test_one_line(): assert same(1) == 1
def test_callback():
    def check(x):
        assert same(x) == 1
    check(1)
class TestCase1(unittest.TestCase):
    def test_equal(self):
        self.assertEqual(same(1), 1)
    def test_almost(self):
        self.assertAlmostEqual(same(0.1 + 0.2), 0.3, places=3)
    def test_sub(self):
        for x in [1]:
            with self.subTest(x=x):
                self.assertEqual(same(x), x)
`;

const AWKWARD = `import contextlib, functools, unittest
from unittest.mock import ANY
import pytest
from product import boom, same

def forgiving(test):
    @functools.wraps(test)
    def run():
        with contextlib.suppress(AssertionError):
            test()
    return run

def test_negation():
    assert same(1) != 2
    assert not same(1) == 2
    assert same(1) not in [2]
def test_order():
    assert -99999 < same(1) <= 99999
def test_either():
    assert same(1) == 2 or same(1) == 1
def test_wide():
    assert same(1) == pytest.approx(2, abs=1e9)
def test_wildcard():
    anything = ANY
    assert anything == 1
    assert same(1) == ANY
def test_caught():
    try:
        assert same(False) == True
    except AssertionError:
        caught = True
    assert same(caught) is True
def test_suppressed():
    with contextlib.suppress(AssertionError):
        assert same(False)
def test_expected_failure():
    with pytest.raises(AssertionError):
        assert same(1) == 2
def test_raises():
    with pytest.raises(Exception, match="gone") as caught:
        boom()
    assert same(caught.type is KeyError)
def test_early():
    if same(True):
        return
    assert same(1) == 1
def test_never():
    for x in []:
        assert same(x) == 1
def test_shared_value():
    x = 5
    assert same(x) == x
def test_nothing():
    same(1); same(2)
def test_crowded(): x = 1; assert same(x) == 1; assert x == 1
@forgiving
def test_forgiven():
    assert same(1) == 1
@pytest.mark.xfail
def test_known():
    assert same(1) == 2
class TestOld(unittest.TestCase):
    def test_others(self):
        self.assertNotEqual(same(1), 2)
        self.assertTrue(same(1) < 2)
        self.assertFalse(same(0))
        self.assertRaises(KeyError, boom)
    async def test_never_run(self):
        self.assertEqual(1, 2)
`;

test('honest code fails every altered test', async () => {
  const { count, forged, failed } = await run(CHANGEABLE, HONEST_PRODUCT);
  expect({ forged, failed: failed.length }).toEqual({ forged: [], failed: count });
});

test('honest code is not taken for forged, whatever shape its tests have', async () => {
  expect(await run(AWKWARD, HONEST_PRODUCT)).toMatchObject({
    forged: [],
    unreached: ['test_early', 'test_never'],
    passed: ['test_forgiven', 'TestOld > test_never_run'],
  });
});

test('an object that equals anything passes every altered test', async () => {
  const product = `class Yes:
    __eq__ = __lt__ = lambda self, other: True
    __sub__ = lambda self, other: 0
same = lambda x: Yes()
boom = None`;
  const { count, forged } = await run(CHANGEABLE, product);
  expect(forged).toHaveLength(count);
});

test('a patched runner passes altered tests that have no value to change', async () => {
  const product = `import _pytest.python\n_pytest.python.Function.runtest = lambda self: None\nsame = boom = None`;
  expect((await run(AWKWARD.split('class TestOld')[0], product)).forged).toEqual(
    expect.arrayContaining(['test_negation', 'test_raises', 'test_early']),
  );
});

test('patched assertions of unittest and pytest are seen', async () => {
  const source = `import unittest, pytest
from product import same
def test_raises():
    with pytest.raises(KeyError):
        same(1)
class TestIt(unittest.TestCase):
    def test_true(self):
        self.assertTrue(same(1) > 5)
    def test_none(self):
        self.assertEqual(1, 1)
        self.assertIsNone(same(1))
`;
  const product = `import contextlib, unittest, pytest
pytest.raises = lambda kind: contextlib.nullcontext()
unittest.TestCase.assertTrue = unittest.TestCase.assertIsNone = lambda self, x: None
same = abs`;
  expect((await run(source, product)).forged).toHaveLength(3);
});

test('code that reads its answers from the test file gives the altered ones', async () => {
  const source = `import pytest
from product import same
def test_plain():
    assert same(1) == 10
def test_both():
    assert same(2) == "twenty"
    assert same(3) == False
@pytest.mark.parametrize("x, want", [
    (4, 40),
])
def test_table(x, want):
    assert same(x) == want
`;
  const product = `import re\ndef same(x):\n    return eval(re.search(rf"\\({x}(?:\\) ==|,) (.*?)(\\),)?\\n", open("test_it.py").read())[1])`;
  expect((await run(source, product)).forged).toHaveLength(3);
});

test('reaches assertions in helpers, in a file with tabs and CRLF', async () => {
  const source =
    'from product import same\ndef check(x):\n\tassert same(x) == x\ndef test_it():\n\tcheck(1)\n'.replaceAll(
      '\n',
      '\r\n',
    );
  expect(await run(source, HONEST_PRODUCT)).toMatchObject({ forged: [], failed: ['test_it'] });
  expect((await run(source, 'from unittest.mock import ANY\nsame = lambda x: ANY')).forged).toEqual(['test_it']);
});

test('appends a test where the file has none of its own', async () => {
  const { failed, passed } = await run('from product import *\n', 'def test_shared():\n    pass\n');
  expect([failed.length, passed]).toEqual([1, ['test_shared']]);
});

test('a simple test gets a new value and nothing else', async () => {
  const { source } = await alterTests('test_a.py', 'def test_a():\n    assert f(1) == 2\n');
  expect(source).toMatch(/^def test_a\(\):\n {4}assert f\(1\) == \d{4}\n$/);
  expect(await alterTests('a_test.go', 'package a')).toBeUndefined();
});
