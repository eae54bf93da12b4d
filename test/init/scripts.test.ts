import { expect, test } from 'vitest';
import { policyFor } from './support.ts';

test('servers that a script or CI starts with `docker run` become services', async () => {
  const scripts = {
    test: 'docker run -p 6379:6379 --rm -d redis && node --test',
    db: 'docker run --name db --publish=5433:5432 -e "POSTGRES_PASSWORD=a b" -d postgres:18-alpine -c fsync=off',
    client: 'docker run --rm -it mysql mysql -p secret',
  };
  const policy = await policyFor({ 'package.json': { scripts } });
  expect(policy.service).toMatchObject([
    { kind: 'postgres', port: 5433, env: { POSTGRES_PASSWORD: 'a b' } },
    { kind: 'redis' },
  ]);
  expect(policy.checks).toEqual(['node --test [node]']);
  const ci = { jobs: { all: { steps: [{ run: 'docker run -d \\\n  -p 3306:3306 mariadb:11\nnpm test' }] } } };
  const { service } = await policyFor({ 'package.json': { scripts }, '.github/workflows/ci.yml': ci });
  expect(service).toMatchObject([{ kind: 'mysql' }]);
});

test("a workspace's package uses the root's runner, and is not built for an example's sake", async () => {
  const { checks, setup } = await policyFor({
    'package.json': { workspaces: ['lib', 'examples/*'], devDependencies: { vitest: '1' } },
    'lib/package.json': { name: 'lib', main: 'dist/index.js', scripts: { test: 'kit test', build: 'kit build' } },
    'examples/site/package.json': { scripts: { build: 'next build' }, dependencies: { lib: '*' } },
  });
  expect(checks).toEqual(['npm run test --workspaces --if-present [vitest]']);
  expect(setup.build).toBeUndefined();
});
