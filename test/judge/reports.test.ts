import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readGoEvents } from '../../src/languages/go/report.ts';
import { readJestJson } from '../../src/languages/javascript/report.ts';
import { readJsonLines } from '../../src/languages/shared/json-lines.ts';
import { readJunit } from '../../src/languages/shared/junit.ts';
import { Sources } from '../../src/languages/shared/sources.ts';
import { openCourt, policy, summary } from './support.ts';

const TEXTS = {
  'go.mod': 'module example.invalid/m\n',
  'a/a_test.go': 'func TestOne(t *testing.T) {}\n',
  'b/b_test.go': 'func TestOne(t *testing.T) {}\n',
  'src/test/java/shop/CartTest.java': '',
  'backend/tests/test_cart.py': '',
  'backend/tests/base.py': '',
  'spec/cart_spec.rb': '',
};
const sources = new Sources(Object.keys(TEXTS), (path) => TEXTS[path]);
const suite = (cases) => `<?xml version="1.0"?>\n<testsuites><testsuite name="all">${cases}</testsuite></testsuites>`;

describe('a JUnit report', () => {
  test.each([
    ['classname="shop.CartTest" name="adds"', 'src/test/java/shop/CartTest.java', 'adds'],
    ['classname="shop.CartTest$Empty" name="adds"', 'src/test/java/shop/CartTest.java', 'Empty > adds'],
    [
      'classname="tests.test_cart.TestCart" name="test_adds" file="tests/base.py"',
      'backend/tests/test_cart.py',
      'TestCart > test_adds',
    ],
    ['classname="Cart" name="adds" file="./spec/cart_spec.rb"', 'spec/cart_spec.rb', 'Cart > adds'],
    ['classname="cart" name="adds"', '', 'all > cart > adds'],
  ])('places <testcase %s>', async (attributes, file, name) => {
    expect(await readJunit(suite(`<testcase ${attributes}/>`), sources)).toMatchObject([
      { file, name, status: 'passed' },
    ]);
  });

  test('gives back any name and outcome', () => {
    const escaped = (text) => [...text].map((char) => `&#${char.codePointAt(0)};`).join('');
    const inside = { passed: '<system-out>x</system-out>', failed: '<error message="no"/>', skipped: '<skipped/>' };
    const one = fc.record({
      name: fc.string({ unit: 'grapheme', minLength: 1 }),
      status: fc.constantFrom(...Object.keys(inside)),
    });
    const holds = async (tests) => {
      const cases = tests.map(
        ({ name, status }) =>
          `<testcase classname="shop.CartTest" name="${escaped(name)}">${inside[status]}</testcase>`,
      );
      expect(await readJunit(suite(cases.join('\r\n')), sources)).toMatchObject(tests);
    };
    return fc.assert(fc.asyncProperty(fc.array(one), holds), { seed: 1, numRuns: 60 });
  });

  test('is read whole however many entities it holds', async () => {
    const cases = '<testcase name="a &lt; b &amp;&amp; c"/>'.repeat(5000);
    expect((await readJunit(suite(cases), sources)).at(-1).name).toBe('all > a < b && c');
  });

  test.each([
    ['empty', ''],
    ['cut short', suite('<testcase name="a"/>').slice(0, -20)],
    ['another kind of file', '<html></html>'],
    ['made of entities', '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>'],
  ])('is refused when it is %s', (_, xml) => expect(readJunit(xml, sources)).rejects.toThrow());

  test('counts only if the command wrote it, as a file of its own', async () => {
    const report = `\uFEFF${suite('<testcase name="a"/>')}`;
    const base = {
      'assay.toml': policy('sh product.txt', 'junit', 'report = "out.xml"'),
      'product.txt': 'cp real.txt out.xml',
      'real.txt': report,
    };
    const court = await openCourt(base);
    const verdictOn = async (changes) => summary(await court.judge(changes, { proof: 'none', mayEdit: ['**'] }));
    expect(await verdictOn({ 'notes.txt': 'new' })).toBe('admitted');
    expect(await verdictOn({ 'product.txt': 'true', 'out.xml': report })).toBe('refused check-failed');
    expect(await verdictOn({ 'product.txt': `ln -s ${court.rig.dir}/real.txt out.xml` })).toBe('refused check-failed');
  });
});

test("Go's events are placed by package, and a test that never ends has failed", () => {
  const events = [
    { Action: 'pass', Package: 'example.invalid/m/a', Test: 'TestOne/sub' },
    { Action: 'run', Package: 'example.invalid/m/b', Test: 'TestOne' },
    { Action: 'fail', Package: 'example.invalid/m/b' },
  ];
  const text = `${events.map((event) => JSON.stringify(event)).join('\n')}\nFAIL\texample.invalid/m/c [build failed]\n`;
  expect(readGoEvents(text, sources)).toMatchObject([
    { file: 'a/a_test.go', name: 'TestOne/sub', status: 'passed' },
    { file: 'b/b_test.go', name: 'TestOne', status: 'failed' },
    { file: '', status: 'failed' },
  ]);
});

test('a JSON report of the wrong shape is not read, and a Mocha run that stops early has failed', () => {
  expect(() => readJestJson('{"testResults": [{}]}', sources)).toThrow();
  expect(() => readJsonLines('{"status": "fine"}', sources)).toThrow();
  expect(readJsonLines('{"status": "started"}', sources)).toMatchObject([{ status: 'failed' }]);
});
