import { expect, test } from 'vitest';
import { policy, put, script } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';

const moduleOf = (name, program) => `import { execFileSync } from 'node:child_process';
export const ${name} = (...args) => execFileSync(${program}, ...args], { encoding: 'utf8' }).trim();
`;
const testOf = (name, file, lines) => `import assert from 'node:assert/strict';
import test from 'node:test';
import * as app from '../src/${file}.js';

test('${name}', () => {
  ${lines}
});
`;

/** Through `init` and `do`. The policy gains only the scripted agent. */
async function land(files, work) {
  const rig = Rig.repo(files);
  await rig.ok('init');
  rig.write({ 'assay.toml': rig.read('assay.toml') + policy().slice(policy().indexOf('[agents')) });
  await rig.ok('do', script(work), '--agent', 'puppet');
  return (await rig.json('receipt', 'verify', 'main')).predicate;
}

test('an application with PostgreSQL migrations lands a new one', async () => {
  const files = {
    'package.json': '{ "type": "module", "scripts": { "test": "node --test", "migrate": "sh migrate.sh" } }',
    'compose.yaml':
      'services:\n  db:\n    image: postgres:16\n    environment: [POSTGRES_USER=shop, POSTGRES_PASSWORD=shop]\n',
    '.env.example': 'DATABASE_URL=postgres://shop:shop@db/shop\n',
    'migrate.sh': 'cat migrations/*.sql | psql -q -v ON_ERROR_STOP=1 "$DATABASE_URL"\n',
    'migrations/001.sql': 'create table if not exists items (name text);\n',
    'src/db.js': moduleOf('sql', "'psql', [process.env.DATABASE_URL, '-qAtc'"),
    'test/items.test.js': testOf('starts empty', 'db', "assert.equal(app.sql('select count(*) from items'), '0');"),
  };
  const prices = testOf('has prices', 'db', "assert.equal(app.sql('select count(price) from items'), '0');");
  const work = [
    put('migrations/002.sql', 'alter table items add price int;\n'),
    `npm run migrate && ${put('test/prices.test.js', prices)}`,
  ];
  expect(await land(files, work.join('; '))).toMatchObject({
    toolchain: { postgres: expect.stringMatching(/^\d+\.\d+/) },
    checks: [{ passed: 2 }],
    steps: expect.arrayContaining([expect.objectContaining({ step: 'proof', status: 'passed' })]),
  });
});

test('an application with Redis lands a change', async () => {
  const store = moduleOf('redis', "'redis-cli', ['-u', process.env.REDIS_URL");
  const files = {
    'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
    '.github/workflows/ci.yml':
      'jobs:\n  test:\n    services:\n      redis: { image: redis }\n    steps: [{ run: npm test }]\n',
    'src/store.js': store,
    'test/store.test.js': testOf('answers', 'store', "assert.equal(app.redis('ping'), 'PONG');"),
  };
  const work = [
    put('src/store.js', `${store}export const visit = () => Number(redis('incr', 'visits'));\n`),
    put('test/visits.test.js', testOf('counts from one', 'store', 'assert.equal(app.visit(), 1);')),
  ];
  expect(await land(files, work.join('; '))).toMatchObject({
    toolchain: { redis: expect.stringMatching(/^\d+\.\d+/) },
    checks: [{ passed: 2 }],
  });
});
