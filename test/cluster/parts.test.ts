import { chmodSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderStorage } from '../../src/cluster/folder.ts';
import { sharingRuns } from '../../src/cluster/worker/runs.ts';
import { Memo } from '../../src/kernel/memo.ts';
import { Rig } from '../support/rig.ts';

test.each([
  ['755', ['700', '700', '600']],
  ['2775', ['770', '770', '660']],
  ['1777', ['777', '777', '666']],
])('all in a shared folder of mode %s is open to those who may write there, and to no other', async (mode, modes) => {
  const root = Rig.repo({}).folder('blobs', {});
  chmodSync(root, mode);
  await folderStorage(root).write('sha256/ab/cd', 'text');
  const paths = readdirSync(root, { recursive: true }).sort();
  expect(paths.map((path) => (statSync(join(root, path)).mode & 0o777).toString(8))).toEqual(modes);
});

test('a worker keeps no score of tests, since that may stand on runs which a request gave it', () => {
  const memo = new Memo(Rig.repo({}).folder('memo', {}));
  const keys = [{ strength: '1' }, { builds: '1' }];
  for (const key of keys) sharingRuns({ memo }, [], {}, {}, false).memo.set(key, 'kept');
  expect(keys.map((key) => memo.get(key))).toEqual([undefined, 'kept']);
});
