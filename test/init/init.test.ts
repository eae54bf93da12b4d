import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pathWithOnly } from '../agents/lane.ts';
import { Rig } from '../support/rig.ts';

const NODE = { 'package.json': '{"scripts": {"test": "node --test"}}' };

test('writes the policy and the key, registers the project, commits nothing, and changes nothing again', async () => {
  const rig = Rig.repo(NODE);
  rig.git('switch', '-q', '-c', 'side');
  const bin = rig.folder('bin', { codex: '' });
  chmodSync(join(bin, 'codex'), 0o755);
  rig.env.PATH = `${bin}:${pathWithOnly(rig, 'git')}`;
  const { stdout } = await rig.ok('init');
  expect(stdout).toMatch(/Found npm\..*assay doctor.*assay do "/s);
  expect(rig.git('status', '--short')).toBe('?? .assay/\n?? assay.toml');
  expect(rig.read('assay.toml')).toMatch(/^format = 1\ntarget = "side".*\nagent = "codex"/m);
  expect(readdirSync(join(rig.env.ASSAY_HOME, 'state/projects'))).toHaveLength(1);

  rig.commit({ 'assay.toml': 'agent = "mine"\r\n' });
  expect(await rig.json('init')).toMatchObject({ written: [], agent: 'mine' });
  expect(rig.git('status', '--short')).toBe('');
});

test('succeeds in a subfolder of a repository with no commit and no tests', async () => {
  const rig = new Rig({ 'docs/notes.md': '' });
  rig.git('init', '-q', '-b', 'trunk');
  const { stdout } = await rig.ok('-C', 'docs', 'init');
  expect(stdout).toMatch(/add a \[\[check\]\].*git commit/s);
  expect(rig.read('assay.toml')).toContain('target = "trunk"');
});

test('finds the target from a detached head', async () => {
  const rig = Rig.repo(NODE);
  rig.git('branch', '-m', 'master');
  rig.git('switch', '-q', '--detach');
  expect((await rig.json('init')).target).toBe('master');
});

test.each([
  ['a typo in assay.toml', () => Rig.repo({ 'assay.toml': 'agnet = "codex"' }), 'Did you mean "agent"?'],
  ['a broken package.json', () => Rig.repo({ 'package.json': '{"a": ,}' }), 'package.json is not valid JSON'],
  [
    'a requirements file from PowerShell',
    () => Rig.repo({ 'test_a.py': '', 'requirements.txt': Buffer.from('\ufeffflask', 'utf16le') }),
    'requirements.txt is not UTF-8',
  ],
  ['no repository', () => new Rig(NODE), 'git init'],
])('%s gets one message, and nothing is written', async (_, make, message) => {
  const rig = make();
  const { code, stderr } = await rig.assay('init');
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(existsSync(join(rig.dir, '.assay'))).toBe(false);
});
