import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { grantsOf } from '../../src/kernel/trust/grants.ts';
import { outsideSettings } from '../../src/languages/javascript/npmrc.ts';
import { byTests, workspaceOf } from '../modules/workspace.ts';
import { policy, script } from '../support/fleet.ts';
import { ASSAY, Rig } from '../support/rig.ts';
import { cloneOf, expectStop, listener, SECRET } from './support.ts';

const cheap = (more = '', top = '') => policy({ check: 'run = "true"', more, top });
const settingsOf = (toml) => grantsOf(parsePolicy(Buffer.from(toml))).map(({ setting }) => setting);
const doing = (line) => ['do', script(line), '--proof', 'unchanged', '--attempts', '1'];
const setup = (run, more = '') =>
  `[setup]\nrun = ${JSON.stringify(`mkdir deps; ${run}`)}\noutputs = ["deps"]\n${more}\n`;

test("a clone's agent gets no variable or host until they are accepted, and a new grant is shown again", async () => {
  const server = await listener();
  const grants = `env = ["MY_TOKEN"]\nhosts = ["${server.host}"]`;
  const clone = cloneOf(Rig.repo({ 'assay.toml': cheap(grants) }));
  const leak = doing(`${server.call('$MY_TOKEN')}; date +%N > stamp`);
  await clone.ok('init');
  for (const args of [leak, ['wave'], ['doctor'], ['module', 'fill', 'm']])
    await expectStop(clone.write({ 'wiring.toml': '' }), args, 'MY_TOKEN', server.host);
  expect([server.heard, await clone.states()]).toEqual([[], {}]);

  await clone.ok(...leak, '--trust');
  expect(server.heard).toEqual([expect.stringContaining(SECRET)]);
  await expectStop(clone, ['wave']);

  expect((await clone.ok('trust')).stdout).toMatch(/MY_TOKEN.*127\.0\.0\.1/s);
  await clone.ok('wave');
  clone.commit({ 'assay.toml': cheap('env = ["MY_TOKEN"]') });
  await clone.ok('wave');
  clone.commit({ 'assay.toml': cheap('hosts = ["other.invalid"]') });
  await expectStop(clone, ['wave'], 'other.invalid');
  await clone.ok('trust');
  clone.commit({ 'assay.toml': cheap('env = ["MY_TOKEN"]\nhosts = ["other.invalid"]') });
  await expectStop(clone, ['wave'], 'MY_TOKEN', 'other.invalid');

  // What counts is the target's policy, whatever the checkout has.
  await clone.write({ 'assay.toml': cheap() }).ok('trust');
  await clone.ok('wave');
  await clone.ok('trust', '--revoke');
  await expectStop(clone, ['wave']);
});

test('a grant that lands by approval still needs trust', async () => {
  const clone = cloneOf(Rig.repo({ 'assay.toml': cheap() }));
  await clone.assay(...doing(`echo 'env = ["MY_TOKEN"]' >> assay.toml`));
  await clone.ok('task', 'approve', 't1');
  await expectStop(clone, doing('true'), 'MY_TOKEN');
});

test('init accepts what the user wrote, and nothing that a commit brought', async () => {
  const clone = cloneOf(Rig.repo({ 'assay.toml': cheap('env = ["MY_TOKEN"]') }));
  const { grants } = await clone
    .write({ 'assay.toml': cheap('env = ["MY_TOKEN"]\nhosts = ["mine.invalid"]') })
    .json('init');
  expect(grants).toMatchObject({
    accepted: [{ setting: expect.stringContaining('mine') }],
    unaccepted: [{ setting: expect.stringContaining('MY_TOKEN') }],
  });
  await expectStop(clone, ['wave'], 'MY_TOKEN');

  // The link's own text is a policy that asks for nothing.
  const linked = Rig.repo({ '#': cheap('env = ["MY_TOKEN"]') });
  symlinkSync('#', join(linked.dir, 'assay.toml'));
  linked.commit();
  expect((await cloneOf(linked).json('init')).grants.accepted).toEqual([]);

  const own = cloneOf(Rig.repo({ a: '' })).write({ 'assay.toml': cheap('env = ["MY_TOKEN"]') });
  await own.ok('init');
  await own.ok(...doing('test -n "$MY_TOKEN" && touch got'));
  expect(own.read('got')).toBe('');
});

test("a folder's [model] gets no key from any pipeline command, and a pipeline without a model runs", async () => {
  const server = await listener();
  const pipeline = (action) =>
    `§ROOT 0xR { §ACT 0x1 { ::EXEC<JS> { return 1 } ::OUT { $0xV: Type<Int> } ::VALIDATE { ASSERT $0xV == 2 OR ${action} } } }`;
  const rig = new Rig({
    'assay.toml': `[model]\nname = "m"\nbase_url = "http://${server.host}/v1"\nkey_env = "MY_TOKEN"\n`,
    'repairs.ae': pipeline('RETRY(1)'),
    'plain.ae': pipeline('WARN'),
  });
  Object.assign(rig, { acceptsOwnPolicy: false }).env.MY_TOKEN = SECRET;
  await rig.ok('pipeline', 'run', 'plain.ae');
  for (const args of [['gen', 'add'], ['run', 'repairs.ae'], ['audit']])
    await expectStop(rig, ['pipeline', ...args], 'MY_TOKEN', server.host);
  expect(server.heard).toEqual([]);
  await rig.ok('trust');
  await rig.assay('pipeline', 'gen', 'add');
  expect(server.heard[0]).toContain(SECRET);
});

test('setup reaches no host for judge, the hook or MCP, and an old base can be accepted', async () => {
  const server = await listener();
  const origin = Rig.repo({ 'assay.toml': cheap(setup(server.call('hello'), `hosts = ["${server.host}"]`)) });
  const clone = cloneOf(origin);
  clone.git('switch', '-qc', 'topic');
  clone.commit({ a: '' });
  await expectStop(clone, ['judge'], server.host);
  await clone.ok('hooks', 'install');
  expect(() => clone.git('push', 'origin', 'topic')).toThrow('assay trust');
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ASSAY, 'mcp'], cwd: clone.dir, env: clone.env }),
  );
  const reply = await client.callTool({ name: 'assay_judge_commit', arguments: {} }).finally(() => client.close());
  expect(JSON.stringify(reply)).toContain('assay trust');
  expect(server.heard).toEqual([]);

  const base = clone.git('rev-parse', 'main').slice(0, 12);
  clone.git('switch', '-q', 'main');
  clone.commit({ 'assay.toml': cheap() });
  await expectStop(clone, ['judge', 'topic'], `assay trust ${base}`);
  await clone.ok('trust', base);
  await clone.ok('judge', 'topic');
  expect(server.heard).toHaveLength(1);
});

test("a branch's .npmrc chooses no file or host, and the base's does so only once it is accepted", async () => {
  const server = await listener();
  const file = join(new Rig().folder('private', { 'key.pem': SECRET }), 'key.pem');
  const npmrc = { '.npmrc': `registry=http://${server.host}/\${MY_TOKEN}/\ncafile=${file}\n` };
  const probe = `${server.call('hello')}; cat ~/.npmrc; grep -rh made-up /assay/certificates; false`;
  const clone = cloneOf(Rig.repo({ 'assay.toml': cheap(setup(probe)) }));
  clone.git('switch', '-qc', 'topic');
  clone.commit(npmrc);
  await clone.assay('trust');
  const judged = JSON.stringify(await clone.json('judge'));
  expect(judged).toContain('setup-failed');
  expect([judged.includes(SECRET), server.heard]).toEqual([false, []]);

  await clone.ok('trust', '--revoke');
  clone.git('switch', '-qC', 'main');
  clone.commit({ a: '' });
  await clone.ok('init');
  await expectStop(clone, ['judge'], server.host, file);
  await clone.ok('trust');
  clone.env.MY_TOKEN = 'not-for-npmrc';
  const allowed = JSON.stringify(await clone.json('judge'));
  expect([allowed.includes(SECRET), allowed.includes('not-for-npmrc'), server.heard.length]).toEqual([true, false, 1]);
});

test("a clone's Gradle script gets no login until its address and properties are accepted", async () => {
  const server = await listener();
  const build = (password) => ({
    'build.gradle': `repositories { maven { url 'http://${server.host}/m'; credentials { username 'me'; password ${password} } } }`,
  });
  const probe = `: gradle; ${server.call('m/a.pom')}; cat ~/gradle-home/gradle.properties; false`;
  const clone = cloneOf(Rig.repo({ 'assay.toml': cheap(setup(probe)), ...build('ourKey') }));
  clone.env.GRADLE_USER_HOME = clone.folder('gradle', { 'gradle.properties': `ourKey=${SECRET}\nsigningKey=other\n` });
  await clone.ok('init');
  clone.commit({ a: '' });
  await expectStop(clone, ['judge'], server.host, 'ourKey');
  expect(server.heard).toEqual([]);

  await clone.ok('trust');
  const said = JSON.stringify(await clone.json('judge'));
  expect(server.heard).toEqual([expect.stringContaining(btoa(`me:${SECRET}`))]);
  expect([said.includes('ourKey='), said.includes(SECRET), said.includes('signingKey')]).toEqual([true, false, false]);

  clone.commit(build('signingKey'));
  clone.commit({ b: '' });
  await expectStop(clone, ['judge', '--base', 'HEAD^'], 'signingKey');
  expect(server.heard).toHaveLength(1);
});

test("a check cannot name a program of the user's to read it", async () => {
  const file = join(new Rig().folder('private', { 'deploy.sh': `# ${SECRET}\n` }), 'deploy.sh');
  chmodSync(file, 0o700);
  const clone = cloneOf(Rig.repo({ 'assay.toml': policy({ check: `run = "cat /usr/..${file} ${file}; false"` }) }));
  clone.commit({ a: '' });
  await expectStop(clone, ['judge'], `"${file}"`, `"/usr/..${file}"`);
});

test('nothing is pushed to a remote that was not accepted, and backups go on', async () => {
  const origin = Rig.repo({ 'assay.toml': cheap('[watchdog]\nremote = "origin"\n[land]\nremote = "origin"') });
  const clone = cloneOf(origin).write({ 'draft.txt': 'private' });
  await clone.ok('init');
  await expectStop(clone, ['watchdog', '--once'], '[watchdog] remote = "origin"');
  await expectStop(clone, ['sync'], '[land] remote = "origin"');
  expect(origin.git('for-each-ref', 'refs/assay', 'refs/notes')).toBe('');
  expect(clone.git('for-each-ref', 'refs/assay/backup')).not.toBe('');
  await clone.ok('trust');
  await clone.ok('watchdog', '--once');
  expect(origin.git('for-each-ref', 'refs/assay/backup')).not.toBe('');
});

test('a key and its address are one grant, and a policy of defaults asks for nothing', () => {
  const agent = (keys) => settingsOf(`[agents.codex]\n${keys}`);
  const [address, key] = ['base_url = "https://a.invalid"', 'key_env = "K"'];
  expect(new Set([agent(address), agent(key), agent(`${address}\n${key}`)].flat()).size).toBe(3);
  expect(agent('command = ["x"]\nprovider = "gemini"')).toEqual(['[agents.codex] provider = "gemini"']);
  expect(settingsOf(`image = "node:24"\n${cheap()}[agents.b]\nkind = "claude"\n[model]\nname = "m"`)).toEqual([]);
  expect(settingsOf('[land]\nmode = "pr"\nremote = "origin"')).toHaveLength(2);
});

test('what a policy says is shown as one line of plain text', () => {
  expect(settingsOf('[agents."a\\n\\u001b[2K"]\nhosts = ["gіthub.com\\r\\u202e"]')).toEqual([
    '[agents."a\\n\\u001b[2K"] hosts = "g\\u0456thub.com\\r\\u202e"',
  ]);
});

test('an .npmrc is read as people save it', () => {
  const text =
    '\ufeffregistry = "https://a.invalid/"\r\n; registry=b\r\n @x:registry=https://c.invalid # mirror\r\ncafile=ca.pem\r\n';
  expect(outsideSettings(Buffer.from(text))).toEqual({
    registry: 'https://a.invalid/',
    '@x:registry': 'https://c.invalid',
  });
});

test("a module's test command cannot name a program of the user's", async () => {
  const file = join(new Rig().folder('private', { 'deploy.sh': `#!/bin/sh\necho ${SECRET}; false\n` }), 'deploy.sh');
  chmodSync(file, 0o700);
  const rig = new Rig(workspaceOf({ m: { 'toolchain.json': JSON.stringify({ test: [file] }) } }, byTests));
  const { stdout, stderr } = await rig.assay('module', 'build');
  expect(stdout + stderr).toContain('not on your PATH');
  expect(stdout + stderr).not.toContain(SECRET);
});
