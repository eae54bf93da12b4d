import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { root, run, shell } from './support.ts';

const SITE = 'env/lib/python3.11/site-packages';

test('packages are writable only from threshold L3 and without a secret, and none can be moved, whatever its name', async () => {
  const rig = new Rig({ 'node_modules/a': '', 'env/pyvenv.cfg': 'home = /nowhere', [`${SITE}/a`]: '' });
  const tries = ['touch node_modules/b', `touch ${SITE}/b`, 'touch env/pyvenv.cfg', 'mv env/lib env/x', 'mv env x'];
  const code = tries.map((command) => `${command} && printf y || printf n`).join('\n');
  const env = { VIRTUAL_ENV: join(rig.dir, 'env'), KEY: 'made-up-key' };
  const writer = (name, text) => root(shell(name, text, { safety: 'l2' }));
  expect((await run(rig, writer('TRY', code), [], env)).value.TRY.stdout).toBe('nnnnn');

  const source =
    writer('TRY', code) + writer('MAKE', 'mkdir venv') + writer('SECRET', 'echo "$KEY" > venv/key; mkdir .venv');
  const { value, status } = await run(rig, source, ['--safety', 'l3', '--env', 'KEY'], env);
  expect([value.TRY.stdout, status.MAKE, status.SECRET]).toEqual(['yyynn', 'COMPLETED', 'EXEC_ERROR']);
  expect(['venv', 'venv/key', '.venv'].map((path) => existsSync(join(rig.dir, path)))).toEqual([true, false, false]);
});
