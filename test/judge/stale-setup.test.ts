import { expect, test } from 'vitest';
import { assumedTrace } from '../../src/judge/setup/trace.ts';
import { PYTHON, Rig } from '../support/rig.ts';
import { openCourt, policy, summary } from './support.ts';

const setup = (run, inputs, outputs) =>
  `[setup]\nrun = "${run}"\ninputs = ${JSON.stringify(inputs)}\noutputs = ${JSON.stringify(outputs)}\n`;
const NPM = 'npm install --offline --install-links';
const exitsWith = (code) => `node -e "process.exit(${code})"`;

test('a local dependency and a postinstall build are judged as the change has them, and nothing else reinstalls', async () => {
  const check = exitsWith("require('one') + require('./node_modules/built.js') - 3");
  const postinstall = 'cat parts/*.js > node_modules/built.js';
  const court = await openCourt({
    'assay.toml': policy(check, '', setup(NPM, ['package.json'], ['node_modules'])),
    'package.json': JSON.stringify({ dependencies: { one: 'file:one' }, scripts: { postinstall } }),
    'one/package.json': '{"name": "one", "version": "1.0.0"}',
    'one/index.js': 'module.exports = 1;\n',
    'parts/a.js': 'module.exports = 2;\n',
    'src/app.js': '',
  });
  const verdictOn = async (changes) => summary(await court.judge(changes, { proof: 'none', mayEdit: ['**'] }));
  const installs = () => court.started.filter(({ command }) => command === NPM).length;
  expect([await verdictOn({ 'src/app.js': '1', 'src/new.js': '2' }), installs()]).toEqual(['admitted', 1]);
  expect(await verdictOn({ 'one/index.js': 'module.exports = 0;\n' })).toBe('refused check-failed');
  expect(await verdictOn({ 'parts/b.js': 'module.exports = 0;\n' })).toBe('refused check-failed');
  expect([await verdictOn({ 'parts/a.js': 'module.exports = 1 + 1;\n' }), installs()]).toEqual(['admitted', 4]);
  expect([await verdictOn({ 'src/app.js': '3' }), installs()]).toEqual(['admitted', 4]);
});

test("a package that pip copies is the change's own", async () => {
  const run = `${PYTHON} -m pip install -q --no-index --no-build-isolation --target deps .`;
  const check = `PYTHONPATH=deps ${PYTHON} -c "import mine; assert mine.ONE == 1"`;
  const rig = Rig.repo({
    'assay.toml': policy(check, '', setup(run, ['setup.py'], ['deps'])),
    'setup.py': 'from setuptools import setup\nsetup(name="mine", packages=["mine"], package_dir={"": "src"})\n',
    'src/mine/__init__.py': 'ONE = 1\n',
  });
  rig.commit({ 'src/mine/__init__.py': 'ONE = 0\n' });
  expect(await rig.json('judge')).toMatchObject({ verdict: 'refused', reasons: [{ code: 'check-failed' }] });
});

test('asking git for the version reads no source', async () => {
  const run = 'mkdir node_modules && git describe --always --dirty > node_modules/version';
  const court = await openCourt({ 'assay.toml': policy('true', '', setup(run, ['list'], ['node_modules'])), a: '1' });
  await court.judge({ a: '2' }, { proof: 'none' });
  expect(court.started.filter(({ command }) => command === run)).toHaveLength(1);
});

test.each([
  ['npm ci', '{"main": "./index.js", "dependencies": {"a": "1"}}', false],
  ["python3 -m venv .venv && .venv/bin/pip install -e '.[test]' pytest", 'a==1\n-e .\n', false],
  ['python3 -m venv .venv && { .venv/bin/python -m pip install -e . || true; }', '', false],
  ['npm ci', '{"dependencies": {"a": "file:a"}}', true],
  ['npm ci', '{"dependencies": {"a": "./a"}}', true],
  ['npm ci', '{"scripts": {"postinstall": "tsc"}}', true],
  ['npm ci && npm run build', '{}', true],
  ['pip install .', '', true],
  ['pip install -r requirements.txt', 'a==1\n./b\n', true],
])('with no access times, `%s` with %j counts all source: %s', (command, manifest, counts) => {
  expect(assumedTrace(command, [manifest], ['src/a.js']).files).toEqual(counts ? ['src/a.js'] : []);
});
