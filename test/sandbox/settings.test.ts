import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { BUBBLEWRAP, driverIn, setUp, writeScripts } from './support.ts';

/** Runs Assay on a machine that has these folders of the rig's in place of its own. */
const machineWith = (...mounts) => [
  ...[
    'bwrap',
    '--unshare-user',
    '--uid',
    '4000',
    '--gid',
    '4000',
    '--dev-bind',
    '/dev',
    '/dev',
    '--bind',
    '/proc',
    '/proc',
  ],
  ...['/usr', '/bin', '/lib', '/lib64', '/etc', process.execPath, process.cwd()].flatMap((path) => [
    '--ro-bind-try',
    path,
    path,
  ]),
  ...mounts.flatMap(([source, target]) => ['--bind', source, target]),
];

test('PHP has its extensions', async () => {
  const { sh } = await setUp(BUBBLEWRAP);
  expect((await sh(`php -r 'echo ctype_digit("1") ? "loaded" : "";'`)).stdout).toBe('loaded');
});

test("a program's settings come as far as they are its package's own", async () => {
  const rig = new Rig();
  const md5 = (text) => createHash('md5').update(text).digest('hex');
  const etc = rig.folder('etc', {
    'tool2/kept': 'a',
    'tool2/edited': 'token',
    'tool2/added': 'token',
    'other/kept': 'a',
  });
  const listed = ['tool2/kept', 'tool2/edited', 'other/kept'].map((path) => ` /etc/${path} ${md5('a')}\n`);
  const dpkg = rig.folder('dpkg', { status: `Conffiles:\n${listed.join('')}` });
  const PATH = `${writeScripts(join(rig.base, 'tools'), { tool: 'ls -d /etc/tool2/* /etc/other' })}:${rig.env.PATH}`;
  const under = machineWith([rig.base, rig.base], [etc, '/etc'], [dpkg, '/var/lib/dpkg']);
  const job = { under, env: { PATH }, grant: { programs: ['tool'] }, script: 'tool' };
  expect((await (await driverIn(rig))(job).done).stdout).toMatch(/^\/etc\/tool2\/kept\n\{/);
});

test("with Nix, a profile's programs and the variables that name the store are there", async () => {
  const rig = new Rig();
  const store = writeScripts(join(rig.base, 'store'), {
    'a-tool/bin/tool': '#!/nix/store/b-shell/sh\necho "$LIBRARIES, $MIXED, $(cat /nix/store/c-data)"',
  });
  rig.folder('store', { 'c-data': 'data', 'b-shell/.keep': '' });
  copyFileSync('/bin/sh', join(store, 'b-shell/sh'));
  mkdirSync(join(store, 'd-profile/bin'), { recursive: true });
  symlinkSync('/nix/store/a-tool/bin/tool', join(store, 'd-profile/bin/tool'));
  symlinkSync('/nix/store/d-profile', join(rig.env.HOME, '.nix-profile'));
  const PATH = `${rig.env.HOME}/.nix-profile/bin:${rig.env.PATH}`;
  const env = { PATH, LIBRARIES: '/nix/store/x:/nix/store/y', MIXED: '/nix/store/x:token' };
  const under = machineWith([rig.base, rig.base], [store, '/nix/store']);
  const { stdout, stderr } = await (await driverIn(rig))({ under, env, script: 'tool' }).done;
  expect(stdout, stderr).toContain('/nix/store/x:/nix/store/y, , data\n');
});
