import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { Fleet, policy, script } from '../support/fleet.ts';
import { ASSAY, Rig } from '../support/rig.ts';

async function expectOneError(rig, args, message) {
  const { code, stdout, stderr } = await rig.assay(...args);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr.match(/^error/gm)).toHaveLength(1);
  expect(stderr).not.toMatch(/^\s+at /m);
}

test('outside a repository, and before init', async () => {
  for (const args of [['do', 'x'], ['status'], ['init']])
    await expectOneError(new Rig(), args, /is not in a git repository/);
  await expectOneError(Rig.repo(), ['do', 'x'], /no assay.toml.*\n.*assay init/);
  await expectOneError(new Rig(), ['-C', 'nowhere', 'status'], /no folder nowhere/);
});

test('a typo in assay.toml names its line and the nearest key, and adds no task', async () => {
  const fleet = await Fleet.cheap();
  fleet.write({ 'assay.toml': policy({ more: '[limits]\nlanse = 2' }) });
  await expectOneError(
    fleet,
    ['do', 'x'],
    /unknown key "lanse" in limits.*\n.*assay.toml:11:1\n.*lanse = 2\n.*\^\n.*Did you mean "lanes"/,
  );
  expect(await fleet.states()).toEqual({});
});

test('bad task options, names and folders', async () => {
  const fleet = await Fleet.cheap();
  await fleet.ok('task', 'add', 'x', '--id', 'first');
  const cases = [
    [['task', 'show', 'frist'], /no task "frist".*\n.*Did you mean "first"/],
    [['task', 'add', 'x', '--id', 'first'], /already a task/],
    [['task', 'add', 'x', '--id', '../up'], /cannot be a task's id/],
    [['task', 'add', ' '], /prompt is empty/],
    [['task', 'add', 'x', '--after', 'nobody'], /no task "nobody"/],
    [['task', 'add', 'x', '--tests', 'missing'], /no folder missing/],
    [['task', 'add', 'x', '--heldout', 'test'], /is committed on main, so agents would see it/],
    [['task', 'add', 'x', '--attempts', '0'], /must be 1 or more/],
    [['do', 'x', '--agent', 'pupet'], /pupet/],
    [['log', '--nope'], /unknown option/],
  ];
  for (const [args, message] of cases) await expectOneError(fleet, args, message);
  expect(await fleet.states()).toEqual({ first: 'queued' });
  expect((await fleet.json('task', 'show', 'frist')).error.code).toBe('unknown-task');
});

test('a backlog file is taken whole or not at all, as Windows saves it too', async () => {
  const fleet = await Fleet.cheap();
  const two = (a, b) =>
    `[[task]] # first\nid = "a"\nprompt = """\none\ntwo"""\n${a}\n[[task]]\nid = "b"\nprompt = "b"\n${b}\n`;
  fleet.write({
    'cycle.toml': two('after = "b"', 'after = ["a"]'),
    'typo.toml': two('', 'mayedit = "x"'),
    'utf16.toml': Buffer.from(`\uFEFF${two('', '')}`, 'utf16le'),
  });
  await expectOneError(fleet, ['task', 'import', 'cycle.toml'], /wait for each other: a → b → a/);
  await expectOneError(fleet, ['task', 'import', 'typo.toml'], /typo.toml:10:1[\s\S]*Did you mean "may_edit"/);
  await expectOneError(fleet, ['task', 'import', 'utf16.toml'], /not UTF-8/);
  expect(await fleet.states()).toEqual({});

  await fleet
    .write({ 'windows.toml': `\uFEFF${two('', '').replaceAll('\n', '\r\n')}` })
    .ok('task', 'import', 'windows.toml');
  expect((await fleet.task('a')).prompt).toBe('one\ntwo');
});

test('a full disk gets one clear message, and the task lands once there is room', async () => {
  const fleet = await Fleet.cheap();
  await fleet.ok('task', 'add', script('echo a > a.txt'), '--proof', 'unchanged');
  // A small file system of the test's own, in its own mount namespace.
  const disk = fleet.folder('disk', {});
  const story = `mount -t tmpfs -o size=4m none ${disk}; cp -a ${fleet.dir} ${disk}/repo; cd ${disk}/repo
    cat /dev/zero > ../filler 2>/dev/null; "$@" wave; echo "exit $?"; rm ../filler; "$@" wave 2>/dev/null && "$@" log verify && cat a.txt`;
  const args = ['--user', '--map-root-user', '--mount', 'sh', '-c', story, 'sh', process.execPath, ASSAY];
  const { stdout, stderr } = spawnSync('unshare', args, { env: fleet.env, encoding: 'utf8' });
  expect(stderr).toMatch(/^error: The disk is full\.\nhelp: .*\n$/);
  expect(stdout).toMatch(/^exit 2\n[\s\S]*t1 landed[\s\S]*Valid.*\na\n$/);
});
