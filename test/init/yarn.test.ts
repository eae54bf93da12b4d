import { expect, test } from 'vitest';
import { PROXY_URL } from '../../src/sandbox/grant.ts';
import { findRegistries } from '../../src/sandbox/registries.ts';
import { becomeUser, pathWithOnly } from '../agents/lane.ts';
import { Rig, writeFiles } from '../support/rig.ts';

test("a Yarn that setup installs uses the registry of the user's npm, through the proxy", async () => {
  const rig = new Rig();
  writeFiles(rig.env.HOME, { '.npmrc': 'registry=http://127.0.0.1:9/mirror/\n' });
  becomeUser(rig, { PATH: pathWithOnly(rig, 'node', 'npm') });
  const { env } = await findRegistries();
  expect([env.YARN_REGISTRY, env.YARN_NPM_REGISTRY_SERVER]).toEqual(Array(2).fill('http://127.0.0.1:9/mirror'));
  expect([env.YARN_HTTP_PROXY, env.YARN_HTTPS_PROXY]).toEqual([PROXY_URL, PROXY_URL]);
});
