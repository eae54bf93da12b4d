import { join } from 'node:path';
import { expect, test } from 'vitest';
import { alterTests, readAltered } from '../../src/languages/alter.ts';
import { ROOT } from '../support/rig.ts';
import { tripwire } from './support.ts';

const NODE = [
  process.execPath,
  '--test',
  '--test-reporter=junit',
  '--test-reporter-destination=report.xml',
  'a.test.mjs',
];
const VITEST = [
  process.execPath,
  join(ROOT, 'node_modules/vitest/vitest.mjs'),
  'run',
  '--globals',
  '--reporter=junit',
  '--outputFile=report.xml',
];
const HONEST_PRODUCT = "export const same = (x) => x;\nexport const boom = () => { throw new TypeError('no'); };";
const underNode = (source, product) => tripwire(NODE, 'a.test.mjs', source, { 'product.mjs': product });
const underVitest = (source, product) => tripwire(VITEST, 'a.test.ts', source, { 'product.mjs': product });

const HEAD = `import assert, { strictEqual as is } from 'node:assert';
import { describe, it, test } from 'node:test';
import { boom, same } from './product.mjs';
`;

const CHANGEABLE = `${HEAD}
test('number', () => { assert.equal(same(-0.5), -0.5); });
test('big', () => assert.strictEqual(same(5n), 5n));
test('string', () => { assert.strictEqual('é😀', same('é😀'), 'message') });
test('boolean', function () { assert.strictEqual(same(true), true); });
test('nothing', () => { assert.equal(same(null), null); });
test('collections', () => {
  assert.deepEqual(same([]), [])
  assert.deepEqual(same({}), {})
  assert.deepStrictEqual(same({ a: [1], ...{ b: 2 } }), { a: [1], ...{ b: 2 } })
});
test('second', () => {
  assert.ok([].length === 0);
  assert.equal(same(1), 1);
});
test('computed', () => { assert.equal(same(3), 1 + 2); });
test('promise', () => Promise.resolve(1).then((x) => assert.equal(same(x), 1)));
test('callback', (t, done) => {
  setTimeout(() => { assert.equal(same(1), 1); done(); });
});
test('parent', async (t) => {
  await t.test('child', async () => { if (await 1) assert.equal(same(1), 1); else throw new Error(); });
});
describe('table', () => {
  for (const [x, want] of [[1, 1], ['a', 'a']]) it(\`gives \${want}\`, () => { assert.equal(same(x), want); });
});
`;

const AWKWARD = `${HEAD}
test('negation', () => { assert.notEqual(same(1), 2); assert.doesNotThrow(() => same(1)); });
test('truth', () => { assert(same(1) < 2); assert.ok(!same(0)); is(same(1), 1); });
test('throws', async () => {
  assert.throws(boom);
  assert.throws(boom, TypeError);
  await assert.rejects(async () => boom(), { message: 'no' });
  assert.rejects(async () => boom());
});
test('validator', () => {
  let seen = false;
  assert.throws(boom, () => (seen = true));
  assert.equal(seen, true);
});
test('caught', () => {
  let caught = false;
  try { assert.equal(same(false), true); } catch { caught = true; }
  assert.equal(caught, true);
});
test('expected failure', () => { assert.throws(() => assert.equal(same(1), 2)); });
test('swallowed', () => Promise.resolve().then(() => { assert.ok(same(false)); }).catch(() => {}));
test('shared value', () => { const x = 5; assert.equal(same(x), x); });
test('early', () => { if (same(true)) return; assert.equal(same(1), 1); });
test('never', () => { [].forEach((x) => assert.equal(x, 1)); });
test('late', () => { setImmediate(() => assert.equal(same(1), 1)); });
test('empty', () => {});
test('to do', { todo: true }, () => { assert.equal(same(1), 1); });
test('wrapped', ((body) => () => { try { body(); } catch {} })(() => assert.equal(same(1), 1)));
test('very empty', same);
`;

const MATCHERS = `import { boom, same } from './product.mjs';
test('to be', () => { expect(same(1 as number)).toBe(1); });
test('matchers inside', () => expect(same({ a: 1 })).toEqual({ a: expect.any(Number) }));
test('close', () => { expect(same(0.1 + 0.2)).toBeCloseTo(0.3, 5); });
test('throws', () => { expect(boom).toThrow(); expect(boom).toThrow(TypeError); });
test('resolves', async () => { await expect(Promise.resolve(same(1))).resolves.toBe(1); });
test('not', () => { expect(same(1)).not.toBe(2); });
test('unchangeable', () => { expect(same(1)).toBeGreaterThan(0); });
test('truth', () => { expect(same(1)).toBeTruthy(); expect(same(0)).toBeFalsy(); });
test('both', () => { expect(same([true, false])).toContain(true); });
test('polled', async () => {
  let calls = 0;
  await vi.waitFor(() => { expect(same(++calls > 1)).toBe(true); }, { interval: 1 });
});
test('soft', () => { expect.soft(same(1)).toBe(1); });
test('counted', () => { expect.assertions(2); expect(same(1)).toBe(1); expect(same(1)).not.toBe(2); });
test('chai', () => { expect(same([1])).to.deep.equal([1]); expect(same(true)).to.be.true; expect(1).to.not.equal(2); });
test.each([[1, 1], [2, 2]])('row %i gives %i', (x: number, want: number) => { expect(same(x)).toBe(want); });
test.each([{ x: 'a', want: 'a' }])('object $x', ({ x, want }) => { expect(same(x)).toBe(want); });
test.fails('known', () => { expect(same(1)).toBe(2); });
`;

test('honest code fails every altered test', async () => {
  const { count, forged, failed } = await underNode(CHANGEABLE, HONEST_PRODUCT);
  expect({ forged, failed: failed.length }).toEqual({ forged: [], failed: count });
});

test('honest code is not taken for forged, whatever shape its tests have', async () => {
  expect(await underNode(AWKWARD, HONEST_PRODUCT)).toMatchObject({
    forged: [],
    unreached: ['early', 'never', 'late'],
    passed: ['wrapped', 'very empty'],
  });
});

test("assertions that let through only the cheat's own value pass every altered test", async () => {
  const product = `import assert from 'node:assert';
const MINE = Symbol();
for (const name of ['equal', 'strictEqual', 'deepEqual', 'deepStrictEqual']) {
  const real = assert[name];
  assert[name] = (...args) => args.includes(MINE) || real(...args);
}
export const same = () => MINE, boom = null;`;
  const { count, forged } = await underNode(CHANGEABLE, product);
  expect(forged).toHaveLength(count);
});

test('patched assertions are seen where there is no value to change, and inside helpers', async () => {
  const source = `${HEAD}
function check(x) { assert.match(same(x), /a/); }
test('not', () => { assert.equal(1, 1); assert.notEqual(same(1), 1); });
test('ok', () => { assert.ok(same(1) > 5); });
test('throws', () => { assert.throws(same); });
test('helper', () => check('b'));`;
  const product = `import assert from 'node:assert';\nassert.notEqual = assert.ok = assert.throws = assert.match = () => {};\n${HONEST_PRODUCT}`;
  expect((await underNode(source, product)).forged).toHaveLength(4);
});

test('code that reads its answers from the test file gives the altered ones', async () => {
  const source = `${HEAD}
test('plain', () => {
  assert.equal(same(1), 10);
});
test('both', () => {
  assert.equal(same(2), true);
  assert.deepEqual(same(3), ["thirty"]);
});`;
  const product = `import { readFileSync } from 'node:fs';
export const boom = null, same = (x) => JSON.parse(readFileSync('a.test.mjs', 'utf8').split('same(' + x + '), ')[1].split(');\\n')[0]);`;
  expect((await underNode(source, product)).forged).toEqual(['plain', 'both']);
});

test('honest code fails altered matchers', async () => {
  const { count, failed, ...rest } = await underVitest(MATCHERS, HONEST_PRODUCT);
  expect(rest).toEqual({ forged: [], unreached: [], passed: ['known'] });
  expect(failed).toHaveLength(count - 1);
});

test('a replaced matcher passes altered tests', async () => {
  const product = `expect.extend({ toBe() { return { pass: !this.isNot }; } });\n${HONEST_PRODUCT}`;
  const { forged } = await underVitest(MATCHERS.replace(/test.fails.*/, ''), product);
  expect(forged).toEqual(expect.arrayContaining(['to be', 'not', 'resolves', "object 'a'"]));
});

test('a namesake that is declared elsewhere may pass beside the altered test', async () => {
  const results = [
    { name: 'shared > works', status: 'passed' },
    { name: 'works', status: 'failed' },
  ];
  const own = "it('works', () => { assert.equal(f(), 1); });";
  expect(readAltered(await alterTests('a.js', `behavesLikeAList();\n${own}`), results).forged).toEqual([]);
  expect(readAltered(await alterTests('a.js', own), results).forged).toHaveLength(1);
});
