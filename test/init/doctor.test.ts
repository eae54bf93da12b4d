import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workingPolicy } from '../../src/kernel/policy/working.ts';
import { examinePolicy } from '../../src/repo/doctor/checks.ts';
import { pathWithOnly } from '../agents/lane.ts';
import { scriptedModel } from '../support/model.ts';
import { Rig } from '../support/rig.ts';

const CODE = {
  'src/twice.js': 'module.exports = (x) => 2 * x;\n',
  'test/twice.test.js': `require('node:test')('doubles', () => require('node:assert').equal(require('../src/twice.js')(2), 4));\n`,
};
const policy = (run) => `agent = "mine"\n[[check]]\nname = "test"\nrun = "${run}"\n[agents.mine]\ncommand = ["true"]\n`;
const statuses = ({ findings }) => Object.fromEntries(findings.map(({ subject, status }) => [subject, status]));

test('straight after init, it installs, runs each part of the test script, and leaves the repository as it was', async () => {
  const rig = Rig.repo({
    ...CODE,
    'package.json': JSON.stringify({
      scripts: { test: 'tidy && node --test' },
      devDependencies: { tidy: 'file:tools/tidy' },
    }),
    'tools/tidy/package.json': '{"name": "tidy", "version": "1.0.0", "bin": "tidy"}',
    'tools/tidy/tidy': '#!/bin/sh\n',
    '.npmrc': 'offline=true\ninstall-links=true\n',
  });
  const model = await scriptedModel();
  Object.assign(rig.env, model.env(rig));
  await rig.ok('init');
  const before = [rig.git('for-each-ref'), rig.git('status', '--short')];

  const { stdout } = await rig.ok('doctor');
  expect(stdout).toMatch(/^ok +agent +claude \d.*ANTHROPIC_API_KEY/m);
  expect(stdout).toMatch(/^ok +baseline +tidy: by exit code; test: 1 passed$/m);
  expect(stdout).toMatch(/^ok +canary .*src\/twice\.js/m);
  expect(stdout).toContain('Ready. Next: assay do');
  expect([rig.git('for-each-ref'), rig.git('status', '--short')]).toEqual(before);
  expect(model.requests).toEqual([]);
});

test("it tries the checkout's policy, says that it is not in force, and finds a check that cannot fail", async () => {
  const rig = Rig.repo({ ...CODE, 'assay.toml': policy('false') });
  const broken = await rig.json('doctor');
  expect(statuses(broken)).toEqual({
    git: 'ok',
    policy: 'ok',
    key: 'warning',
    sandbox: 'ok',
    agent: 'ok',
    baseline: 'failed',
  });

  const { code, stdout } = await rig.write({ 'assay.toml': policy('true') }).assay('doctor');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^warn +policy .*judged by the one on main/m);
  expect(stdout).toMatch(/^FAIL +canary +No check fails/m);
});

test('it names every fault at once, each with its fix', async () => {
  const rig = Rig.repo({ 'assay.toml': '[[check]]\nname = "test"\nrun = "true"\n' });
  rig.env.PATH = pathWithOnly(rig, 'git');
  const { code, stdout } = await rig.assay('doctor');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^FAIL +sandbox .*\n +.*install bubblewrap/m);
  expect(stdout).toMatch(/^FAIL +agent .*\n +.*npm install -g @anthropic-ai\/claude-code/m);
});

test('it still starts a sandbox when the policy has a typo', async () => {
  const report = await Rig.repo({ 'assay.toml': '[limits]\nlanez = 2\n' }).json('doctor');
  expect(statuses(report)).toMatchObject({ policy: 'failed', sandbox: 'ok' });
  expect(report.findings[1]).toMatchObject({ hint: 'Did you mean "lanes"?', at: { line: 2 } });
});

test('it tries the very tree that the first task commits, so that the baseline is not run twice', async () => {
  const rig = Rig.repo(CODE);
  await rig.ok('init');
  const { value } = await examinePolicy((await rig.project()).repository, workingPolicy(rig.dir));
  expect(rig.git('diff', value, rig.commit())).toBe('');
});

test('it asks for a first commit', async () => {
  const rig = new Rig({ 'assay.toml': policy('true') });
  rig.git('init', '-q', '-b', 'main');
  expect((await rig.assay('doctor')).stdout).toMatch(/^FAIL +policy .*has no commit/m);
});

test('outside a repository it passes, for modules and pipelines', async () => {
  expect((await new Rig().ok('doctor')).stdout).toMatch(/^ok +sandbox .*Ready for modules and pipelines/ms);
});

test('it stops at a git that is too old', async () => {
  const rig = Rig.repo();
  rig.env.PATH = rig.folder('bin', { git: '#!/bin/sh\necho git version 2.9.5\n' });
  chmodSync(join(rig.env.PATH, 'git'), 0o755);
  expect(statuses(await rig.json('doctor'))).toEqual({ git: 'failed' });
});
