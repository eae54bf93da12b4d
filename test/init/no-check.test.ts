import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';

test('doctor asks no check of a repository that has only modules', async () => {
  const rig = Rig.repo({ 'assay.toml': '', 'wiring.toml': '' });
  await rig.ok('init');
  expect((await rig.ok('doctor')).stdout).toMatch(/^warn +policy .*Ready for modules and pipelines/ms);
});
