import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Toolchains } from '../../src/sandbox/toolchains.ts';
import { PYTHON, Rig, writeFiles } from '../support/rig.ts';
import { BUBBLEWRAP, driverIn, setUp, writeScripts } from './support.ts';

const SITE = `lib/${basename(realpathSync(PYTHON))}/site-packages`;
const PRIVATE = ['.ssh/id', '.npmrc', 'notes', 'bin/notes', 'lib/notes', '.local/bin/notes', '.local/share/notes'];

/** A user whose HOME has private files, also at these further paths, and whose PATH starts with these folders of it. */
function userWith(pathFolders, secrets = []) {
  const rig = Rig.repo({ 'private.txt': 'LEAKED' });
  const home = writeFiles(rig.env.HOME, Object.fromEntries([...PRIVATE, ...secrets].map((path) => [path, 'LEAKED'])));
  rig.env.PATH = [...pathFolders.map((folder) => join(home, folder)), rig.env.PATH].join(':');
  return { rig, home };
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

function makeVenv(folder, python = PYTHON) {
  execFileSync(python, ['-m', 'venv', '--without-pip', folder]);
  writeFiles(folder, { [`${SITE}/installed.py`]: 'print("installed")' });
}

/** What the script prints, followed by every private file that can be found. */
async function output(rig, script, programs = []) {
  const { sh } = await setUp(BUBBLEWRAP, rig);
  const { stdout, stderr } = await sh(`${script}; grep -rls LEAKED ${rig.base}`, { programs });
  return stdout + stderr;
}

test("nvm's Node and global packages, without its npmrc", async () => {
  const prefix = '.nvm/versions/node/v20.0.0';
  const { rig, home } = userWith([`${prefix}/bin`], [`${prefix}/etc/npmrc`, '.nvm/alias/default']);
  writeScripts(join(home, prefix), {
    'bin/node': `FROM=nvm exec ${process.execPath} "$@"`,
    'lib/node_modules/tool/cli.js': `#!/usr/bin/env node\nconsole.log(process.env.FROM, require('./data.json'))`,
  });
  writeFiles(join(home, prefix), { 'lib/node_modules/tool/data.json': '1' });
  link('../lib/node_modules/tool/cli.js', join(home, prefix, 'bin/tool'));
  expect(await output(rig, 'tool')).toBe('nvm 1\n');
});

test("pyenv's shims and its chosen version", async () => {
  const { rig, home } = userWith(['.pyenv/shims', '.pyenv/bin']);
  writeScripts(join(home, '.pyenv'), {
    'shims/python3': `exec ${home}/.pyenv/libexec/pyenv python3 "$@"`,
    'libexec/pyenv': 'program=$1; shift; exec "$PYENV_ROOT/versions/$PYENV_VERSION/bin/$program" "$@"',
    'versions/3.9/bin/python3': 'echo 3.9',
  });
  rig.env.PYENV_VERSION = '3.9';
  expect(await output(rig, 'python3')).toBe('3.9\n');
});

test('an active venv, made from a Python under HOME', async () => {
  const { rig, home } = userWith(['venv/bin'], ['venv/notes']);
  const base = join(home, '.local/share/uv/python/cpython');
  mkdirSync(join(base, 'bin'), { recursive: true });
  copyFileSync(PYTHON, join(base, 'bin/python3'));
  link(realpathSync(PYTHON).replace('/bin/', '/lib/'), join(base, dirname(SITE)));
  makeVenv(join(home, 'venv'), join(base, 'bin/python3'));
  expect(await output(rig, `python -c 'import installed, sys; print(sys.base_prefix)'`)).toBe(`installed\n${base}\n`);
});

test('a venv made in the root of the checkout does not bring the checkout', async () => {
  const { rig } = userWith(['../repo/bin']);
  makeVenv(rig.dir);
  expect(await output(rig, `python -c 'import installed'`)).toBe('installed\n');
});

test('a pipx link, and a script that names its interpreter, without the rest of their folders', async () => {
  const { rig, home } = userWith(['.local/bin', 'bin'], ['.local/pipx/venvs/other/notes']);
  const [linked, named] = ['linked', 'named'].map((name) => join(home, '.local/pipx/venvs', name));
  for (const venv of [linked, named]) makeVenv(venv);
  writeScripts(linked, { 'bin/linked': `#!${linked}/bin/python\nimport installed` });
  link(join(linked, 'bin/linked'), join(home, '.local/bin/linked'));
  writeScripts(home, { 'bin/named': `#!${named}/bin/python\nimport installed` });
  expect(await output(rig, 'linked; named', ['linked', 'named'])).toBe('installed\ninstalled\n');
});

test('a program at the end of a chain of links', async () => {
  const { rig, home } = userWith(['tools/bin']);
  writeScripts(home, { 'downloads/tool-1.0': 'echo ran', 'tools/lib/part': '' });
  link('../downloads/tool-1.0', join(home, 'current/tool'));
  link(join(home, 'current/tool'), join(home, 'tools/bin/tool'));
  expect(await output(rig, 'tool', ['tool'])).toBe('ran\n');
});

test('a link that the system already has is not made again, which an older bubblewrap refuses', () => {
  expect(realpathSync('/usr/bin/awk')).toBe(realpathSync('/etc/alternatives/awk'));
  expect([...new Toolchains(['/usr/bin/awk'], []).links.keys()].filter((path) => path.startsWith('/etc'))).toEqual([]);
});

test("rustup without cargo's tokens, and a Go program without GOPATH's sources", async () => {
  const { rig, home } = userWith(['.cargo/bin', 'go/bin'], ['.cargo/credentials.toml', 'go/src/a.go', 'go/pkg/mod/a']);
  writeScripts(home, {
    '.cargo/bin/rustup': 'exec "$RUSTUP_HOME/toolchains/stable/bin/cargo"',
    '.rustup/toolchains/stable/bin/cargo': 'echo cargo installs=$RUSTUP_AUTO_INSTALL',
    'go/bin/linter': 'echo linter',
  });
  link('rustup', join(home, '.cargo/bin/cargo'));
  expect(await output(rig, 'cargo; linter', ['linter'])).toBe('cargo installs=0\nlinter\n');
});

test('HOME, the checkout and the keys are unseen when they lie under /usr, and a toolchain there still works', async () => {
  const { rig, home } = userWith([]);
  writeFiles(rig.env.ASSAY_HOME, { 'config/keys/key': 'LEAKED', 'state/lanes/other/file': 'LEAKED' });
  writeFiles(rig.base, { plain: 'seen\n' });
  writeScripts(home, { '.tool/bin/tool': 'cat /usr/src/home/.tool/lib/data' });
  writeFiles(home, { '.tool/lib/data': 'ran\n' });
  const { stdout, stderr } = await (await driverIn(rig))({
    under: ['bwrap', '--dev-bind', '/', '/', '--bind', rig.base, '/usr/src', '--chdir', '/usr/src/repo'],
    env: { HOME: '/usr/src/home', ASSAY_HOME: '/usr/src/assay', PATH: `/usr/src/home/.tool/bin:${rig.env.PATH}` },
    script: 'tool; cat /usr/src/plain; grep -rls LEAKED /usr/src; touch /usr/src/repo/new',
    grant: { programs: ['tool'] },
  }).done;
  expect(stdout).toBe('ran\nseen\n{"kind":"exited","code":1}\n');
  expect(stderr).toContain('Read-only file system');
});
