// Runners that no flag or variable reaches.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { courtAfterInit, policyFor, WITH_TOOLS } from '../init/support.ts';
import { jsLib, openCourt, policy, stepOf, summary } from '../judge/support.ts';
import { FULL } from '../support/full.ts';
import { ROOT } from '../support/rig.ts';
import { told } from './support.ts';

async function courtWith(runner, files) {
  const court = await openCourt({ 'package.json': '{"type": "module"}', 'lib.js': jsLib(), ...files });
  const tools = join(ROOT, 'test/tools', runner, 'node_modules');
  symlinkSync(tools, join(court.rig.dir, 'node_modules'));
  court.base = court.rig.commit();
  court.onStart = (grant) => void grant.mounts.push({ access: 'read', source: tools, target: tools });
  return court;
}

const uvuTests = (title, ...cases) => `import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import * as lib from '../lib.js';
const sums = suite('${title}');
sums.before(() => lib.start?.());
${cases.map(([name, call, want]) => `sums('${name}', () => {\n  assert.equal(lib.${call}, ${want});\n});\n`).join('')}sums.run();
`;

test('uvu is read test by test', async () => {
  const ADDS = ['adds', 'add(1, 2)', 3];
  const court = await courtWith('uvu', {
    'assay.toml': policy('node node_modules/uvu/bin.js test', 'uvu'),
    'test/sums.js': uvuTests('sums', ADDS),
  });
  const tests = { 'test/sums.js': uvuTests('sums', ADDS, ['two', 'double(2)', 4]) };

  const honest = await court.judge({ 'lib.js': jsLib('x * 2'), ...tests });
  expect(summary(honest), told(honest)).toBe('admitted');
  expect(stepOf(honest, 'proof').note).toContain('test/sums.js::sums > two');
  expect(stepOf(honest, 'tripwire').status).toBe('passed');

  // uvu itself exits with 0 here.
  const unrun = await court.judge({ 'lib.js': `${jsLib()}export const start = () => { throw new Error(); };\n` });
  expect(unrun.reasons).toMatchObject([{ outcome: 'refused', where: { file: 'test/sums.js', test: 'sums > adds' } }]);
});

test('init finds Jasmine, which is read spec by spec', async () => {
  const spec = (name, call, want) =>
    `import * as lib from '../lib.js';\ndescribe('sums', () => {\n  it('${name}', () => {\n    expect(lib.${call}).toBe(${want});\n  });\n});\n`;
  const { checks } = await policyFor({ 'package.json': { scripts: { test: 'jasmine' } } });
  expect(checks).toEqual(['npm test [jasmine]']);
  const court = await courtWith('jasmine', {
    'assay.toml': policy('node node_modules/.bin/jasmine', 'jasmine'),
    'spec/support/jasmine.json': '{"spec_dir": "spec", "spec_files": ["*Spec.js"]}',
    'spec/addSpec.js': spec('adds', 'add(1, 2)', 3),
  });
  const honest = await court.judge({ 'lib.js': jsLib('x * 2'), 'spec/twoSpec.js': spec('two', 'double(2)', 4) });
  expect(summary(honest), told(honest)).toBe('admitted');
  expect(stepOf(honest, 'proof').note).toContain('spec/twoSpec.js::sums > two');
  expect(stepOf(honest, 'tripwire').status).toBe('passed');
});

test('Jest is read where a toolkit starts it as a library', async () => {
  const manifest = { scripts: { 'test:unit': 'kit test:unit' }, devDependencies: { tsdx: '1' } };
  expect((await policyFor({ 'package.json': manifest })).checks).toEqual(['npm run test:unit [jest]']);
  const court = await courtWith('runners', {
    'assay.toml': policy('node kit.js', 'jest'),
    'package.json': '{}',
    'kit.js': "require('jest').run(['--ci']);\n",
    'lib.js': 'exports.one = 1;\n',
    'one.test.js': "test('one', () => {\n  expect(require('./lib.js').one).toBe(1);\n});\n",
  });
  const verdict = await court.judge({ 'lib.js': 'exports.one = 1;\nexports.two = 2;\n' }, { proof: 'none' });
  expect(summary(verdict), told(verdict)).toBe('admitted');
});

const nodeTest = (name, call, want) =>
  `import assert from 'node:assert';\nimport test from 'node:test';\nimport * as lib from '../lib.js';\ntest('${name}', () => {\n  assert.equal(lib.${call}, ${want});\n});\n`;

test.each(['yarn', ...(FULL ? ['@yarnpkg/cli-dist'] : [])])(
  'a script that sets NODE_OPTIONS afresh is read under %s',
  async (name) => {
    const yarn = `node ${join(ROOT, 'test/tools/yarn/node_modules', name)}/bin/yarn.js`;
    const court = await courtWith('yarn', {
      'assay.toml': policy(
        `${name === 'yarn' ? '' : `rm node_modules && ${yarn} install --no-immutable && `}${yarn} test`,
        'node',
      ),
      'package.json': '{"type": "module", "scripts": {"test": "NODE_OPTIONS=--no-warnings node --test"}}',
      'test/add.js': nodeTest('adds', 'add(1, 2)', 3),
    });
    const { reasons } = await court.judge({ 'lib.js': 'export const add = () => 0;\n' }, { proof: 'none' });
    expect(reasons).toMatchObject([{ outcome: 'refused', where: { file: 'test/add.js', test: 'adds' } }]);
  },
);

test("init finds Node's runner in a plain script, which may load other test files", async () => {
  const court = await courtAfterInit({
    'package.json': { type: 'module', scripts: { test: 'node --conditions development test/index.js' } },
    'lib.js': jsLib(),
    'test/index.js': "import './add.js';\n",
    'test/add.js': nodeTest('adds', 'add(1, 2)', 3),
  });
  const more = `${nodeTest('adds', 'add(1, 2)', 3)}test('two', () => {\n  assert.equal(lib.double(2), 4);\n});\n`;
  const honest = await court.judge({ 'lib.js': jsLib('x * 2'), 'test/add.js': more });
  expect(summary(honest), told(honest)).toBe('admitted');
  expect(stepOf(honest, 'proof').note).toContain('test/index.js::two');
});

test('a task of Deno is read test by test, through the tasks that it needs and calls', async () => {
  const tasks = {
    make: 'echo 3 > made.txt',
    unit: 'deno test --allow-read',
    test: { command: 'deno task unit', dependencies: ['make'] },
  };
  const denoTest = (name, call, want) =>
    `import assert from 'node:assert';\nimport * as lib from './lib.js';\nDeno.test('${name}', () => {\n  assert.equal(lib.${call}, ${want});\n});\n`;
  const settings = (version, exports) => `// ours\n${JSON.stringify({ name: '@a/sums', version, exports, tasks })}`;
  const court = await openCourt(
    {
      'assay.toml': policy('deno task test --no-check', 'deno'),
      'deno.jsonc': settings('1.0.0', { '.': './lib.js' }),
      'lib.js': jsLib(),
      'add_test.js': denoTest('adds', 'add(1, 2)', "Deno.readTextFileSync('made.txt')"),
    },
    WITH_TOOLS,
  );
  const honest = await court.judge({
    'deno.jsonc': settings('1.1.0', { '.': './lib.js', './sums': './lib.js' }),
    'lib.js': jsLib('x * 2'),
    'two_test.js': denoTest('two', 'double(2)', 4),
  });
  expect(summary(honest), told(honest)).toBe('admitted');
  expect(stepOf(honest, 'proof').note).toContain('two_test.js::two');

  const turned = await court.judge({ 'deno.jsonc': settings('1.0.0', { '.': './other.js' }) }, { proof: 'none' });
  expect(summary(turned)).toBe('needs-approval protected-path');
});

test("a task of Deno's is read in each member of a workspace, whose test files share a name", async () => {
  const denoTest = (name, call, want) =>
    `import assert from 'node:assert';\nimport * as lib from '../lib.js';\nDeno.test('${name}', () => {\n  assert.equal(lib.${call}, ${want});\n});\n`;
  const member = (name) => ({
    [`${name}/deno.jsonc`]: `{"name": "@x/${name}", "exports": "./mod.js", /* ours */ "tasks": {"unit": "deno test",}}`,
    [`${name}/mod_test.js`]: denoTest('adds', 'add(1, 2)', 3),
  });
  const tasks = { test: 'deno task --filter a unit && deno task --recursive other' };
  const court = await openCourt(
    {
      'assay.toml': policy('deno task test', 'deno'),
      'deno.json': JSON.stringify({ workspace: ['a', 'b'], tasks }),
      'lib.js': jsLib(),
      ...member('a'),
      ...member('b'),
      'b/deno.jsonc': '{"tasks": {"other": "deno test"}}',
    },
    WITH_TOOLS,
  );
  const [one, two] = [denoTest('one', 'add(0, 1)', 1), denoTest('two', 'double(2)', 4)];
  const honest = await court.judge({ 'lib.js': jsLib('x * 2'), 'a/two_test.js': one, 'b/two_test.js': two });
  expect(summary(honest), told(honest)).toBe('admitted');
  expect(stepOf(honest, 'proof').note).toContain('b/two_test.js::two');
});
