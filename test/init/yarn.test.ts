import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findRegistries } from '../../src/judge/setup/registries.ts';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import { becomeUser } from '../agents/lane.ts';
import { Rig } from '../support/rig.ts';

test("a Yarn that setup installs uses the registry of the user's npm", async () => {
  const rig = new Rig({ '.npmrc': 'registry=http://127.0.0.1:9/mirror/\n', 'package.json': '{}' });
  const bin = rig.folder('bin', {});
  for (const name of ['node', 'npm']) symlinkSync(findProgram(name), join(bin, name));
  becomeUser(rig, { PATH: bin });
  const { env } = await findRegistries(rig.dir);
  expect([env.YARN_REGISTRY, env.YARN_NPM_REGISTRY_SERVER]).toEqual(Array(2).fill('http://127.0.0.1:9/mirror'));
});
