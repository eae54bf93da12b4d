import { chmodSync, readdirSync, statSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clearingSetId } from '../../src/sandbox/container/set-id.ts';
import { act, root, run } from '../pipeline/support.ts';
import { Rig } from '../support/rig.ts';
import { BUBBLEWRAP, setUp } from './support.ts';

const modeOf = (path) => statSync(path).mode & 0o7777;

test('a sandbox runs below the priority of whoever started it, and keeps every mode in its own folders', async () => {
  const { sh } = await setUp(BUBBLEWRAP);
  const { stdout } = await sh('nice; touch own; chmod 4700 own; stat -c %a own');
  expect(stdout).toBe(`${Math.min(19, getPriority() + 5)}\n4700\n`);
});

test("a node leaves no setuid or setgid file in the user's folder", async () => {
  const code = `import os
open("plain", "w").close()
os.chmod("plain", 0o750)
refused = 0
for way in [
    lambda: os.chmod("plain", 0o4750),
    lambda: os.fchmod(os.open("plain", os.O_RDONLY), 0o2750),
    lambda: os.chmod("plain", 0o4750, dir_fd=os.open(".", os.O_RDONLY)),
    lambda: os.open("made", os.O_CREAT | os.O_WRONLY, 0o4700),
    lambda: os.mknod("node", 0o104700),
]:
    try:
        way()
    except PermissionError:
        refused += 1
return refused`;
  const rig = new Rig();
  const source = root(act('A', code, { safety: 'fs_write' }));
  expect((await run(rig, source)).value).toEqual({ A: 5 });
  expect(modeOf(join(rig.dir, 'plain'))).toBe(0o750);
  expect(readdirSync(rig.dir).filter((name) => modeOf(join(rig.dir, name)) & 0o6000)).toEqual([]);
});

test('what a container left setuid loses the bit, also in a folder that it locked', () => {
  const { dir } = new Rig({ 'locked/file': '' });
  const clear = clearingSetId([dir]);
  chmodSync(join(dir, 'locked/file'), 0o6750);
  chmodSync(join(dir, 'locked'), 0o2100);
  clear();
  expect([modeOf(join(dir, 'locked/file')), modeOf(join(dir, 'locked'))]).toEqual([0o750, 0o2500]);
  chmodSync(join(dir, 'locked'), 0o700);
});
