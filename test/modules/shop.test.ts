// The example program, from its first build to a split.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Rig, ROOT, writeFiles } from '../support/rig.ts';
import { puppet, write } from './puppet.ts';
import { build, cases, codesOf, json, manifest } from './workspace.ts';

const PACKAGE = 'fastest-levenshtein';
const LOCK = 'modules/catalog/package-lock.json';

/** Serves this checkout's copy of the example's package. Packed anew, it has another hash than the lock's. */
async function useRegistry(rig) {
  cpSync(join(ROOT, 'node_modules', PACKAGE), join(rig.base, 'package'), { recursive: true });
  const tarball = execFileSync('tar', ['cz', 'package'], { cwd: rig.base });
  const server = createServer((request, response) => {
    const versions = { '1.0.16': { name: PACKAGE, version: '1.0.16', dist: { tarball: `${url}${PACKAGE}.tgz` } } };
    response.end(request.url.endsWith('.tgz') ? tarball : JSON.stringify({ name: PACKAGE, versions }));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;
  writeFiles(rig.env.HOME, { '.npmrc': `registry=${url}\n` });
  rig.write({ [LOCK]: rig.read(LOCK).replace(/"integrity".*\n/, '') });
}

function child(name, input, code, ...examples) {
  const of = { in: { type: 'object', properties: input }, out: { type: 'integer' }, errors: ['ECODE'] };
  const files = {
    'module.toml': manifest(name),
    'behavior.md': `Works out the ${name}.\n`,
    'interface.json': json({ operations: { of } }),
    'conformance.json': cases(...examples.map((one) => ({ op: 'of', ...one }))),
    ...code,
  };
  return `mkdir modules/${name}\n${Object.entries(files)
    .map(([path, text]) => write(`modules/${name}/${path}`, text))
    .join('')}`;
}

const whole = { type: 'integer' };
const splitting = (threshold) =>
  write(
    'modules/pricing/run.js',
    `import { call } from 'assay-kernel/calls';
export function quote({ lines, code }) {
  const [subtotal, grams] = ['cents', 'grams'].map((key) => lines.reduce((sum, line) => sum + line[key] * line.quantity, 0));
  const discount = call('discount.of', { subtotal, code });
  const shipping = call('shipping.of', { grams, cents: subtotal - discount });
  return { subtotal, discount, shipping, net: subtotal - discount + shipping };
}
`,
  ) +
  child(
    'discount',
    { subtotal: whole, code: { type: 'string' } },
    {
      'run.js': `export function of({ subtotal, code }) {
  if (code === undefined) return 0;
  if (code === 'TEN') return Math.floor(subtotal / 10);
  if (code === 'FIVER') return subtotal ${threshold} 2000 ? 500 : 0;
  throw Object.assign(new Error(\`There is no code \${code}.\`), { code: 'ECODE' });
}
`,
    },
    { in: { subtotal: 100, code: 'TEN' }, expect: 10 },
  ) +
  child(
    'shipping',
    { grams: whole, cents: whole },
    {
      'run.py':
        'def of(parcel):\n    free = parcel["grams"] == 0 or parcel["cents"] >= 7500\n    return 0 if free else 400 + 150 * ((parcel["grams"] - 1) // 1000)\n',
    },
    { in: { grams: 1001, cents: 1 }, expect: 550 },
  );

test('the shop builds and is called with types, and an agent splits a module without changing an answer', async () => {
  const alone = child('discount', {}, { 'run.js': 'export const of = () => 0;\n' }, { expect: 0 });
  const withClock = `${splitting('>=')}sed -i '1a "impure": ["clock"],' modules/discount/interface.json\n`;
  const { policy, seen } = await puppet([alone, withClock, splitting('>'), splitting('>=')]);
  const rig = new Rig(policy);
  cpSync(join(ROOT, 'examples/shop'), rig.dir, { recursive: true });
  await useRegistry(rig);
  rig.git('init', '-q', '-b', 'main');
  const start = rig.commit();
  const first = await rig.json('module', 'build');
  expect(first.modules.map(({ verdict }) => verdict)).toEqual(Array(5).fill('admitted'));
  expect(first.scenarios.map(({ status }) => status)).toEqual(Array(3).fill('passed'));

  rig.write({ 'modules/pricing/behavior.md': 'Not committed.\n' });
  expect((await rig.json('module', 'split', 'pricing')).error.code).toBe('uncommitted');
  rig.git('checkout', '.');
  const { attempts, accepted } = await rig.json('module', 'split', 'pricing', '--attempts', '4');
  expect(attempts.map((one) => [...new Set(codesOf(one))])).toEqual([
    ['bad-split'],
    ['bad-split'],
    ['answer-changed'],
    [],
  ]);
  expect(attempts[1].reasons[0].message).toContain('discount must have "impure": []');
  const input = JSON.parse(attempts[2].reasons[0].message.match(/\{.*\}/)[0]);
  expect([input.code, input.lines.reduce((sum, line) => sum + line.cents * line.quantity, 0)]).toEqual(['FIVER', 2000]);
  expect(seen[3]).toContain(attempts[2].reasons[0].message);
  expect(seen.join()).not.toContain('ships free');
  expect(accepted).toMatchObject({
    inputs: { quote: 1000 },
    modules: [{ name: 'discount' }, { name: 'shipping' }, { evidence: { heldout: { passed: 1 } } }],
  });
  expect([rig.git('rev-parse', 'HEAD'), rig.git('status', '--porcelain')]).toEqual([start, '']);
  expect(rig.git('log', '-1', '--format=%B', accepted.branch)).toMatch(/Receipt[\s\S]*quote 1000/);

  rig.git('merge', '-q', accepted.branch);
  const merged = await build(rig);
  expect(merged).toMatchObject({
    discount: { cached: true },
    pricing: { cached: true, live: accepted.modules[2].artifact },
    checkout: { verdict: 'admitted' },
  });

  await rig.ok('module', 'types');
  const compilerOptions = { module: 'nodenext', target: 'es2023', strict: true, types: [] };
  const program = `import { openModule } from 'assay-kernel';
import type { call } from 'assay-kernel/calls';
const [cart, checkout] = [await openModule('cart'), await openModule('checkout')];
const filled = await cart.call('add', { cart: { isOpen: true, lines: [] }, name: 'Kettle', quantity: 1 });
const { total } = await checkout.call('bill', { cart: await cart.call('close', { cart: filled }), country: 'FR' });
console.log(total.toFixed(0));
export const inside = (calling: typeof call) => calling('tax.add', { cents: 1, country: 'DE' }).total + 1;
`;
  rig.write({
    'package.json': '{"type": "module"}',
    'tsconfig.json': json({ compilerOptions, files: ['modules.d.ts', 'buy.ts', 'wrong.ts'] }),
    'buy.ts': program,
    'wrong.ts': program.replace("'FR'", "'UK'").replace('cents: 1', "cents: '1'"),
  });
  mkdirSync(join(rig.dir, 'node_modules'));
  symlinkSync(ROOT, join(rig.dir, 'node_modules/assay-kernel'));
  const run = (...args) => spawnSync(process.execPath, args, { cwd: rig.dir, env: rig.env, encoding: 'utf8' }).stdout;
  expect(run(join(ROOT, 'node_modules/.bin/tsc')).match(/^\w\S*\(\d+/gm)).toEqual(['wrong.ts(5', 'wrong.ts(7']);
  expect(run('buy.js')).toBe('5340\n');
});
