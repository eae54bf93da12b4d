import { expect, test } from 'vitest';
import { check, inspector } from '../change/support.ts';
import { Fleet, put, script, source, testOf } from '../support/fleet.ts';
import { startRegistry } from '../support/registry.ts';

const SETUP = '[setup]\nrun = "npm ci"\ninputs = ["package.json", "package-lock.json"]\noutputs = ["node_modules"]';
const lockOf = (packages) => JSON.stringify({ name: 'lib', lockfileVersion: 3, requires: true, packages }, null, 2);

test('a lane installs a package, a person sees its name and version, and the change lands with it', async () => {
  const fleet = await Fleet.create({
    more: SETUP,
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': '{ "name": "lib", "type": "module" }\n',
      'package-lock.json': lockOf({ '': { name: 'lib' } }),
    },
  });
  const { url } = await startRegistry(fleet, {
    answer: { dependencies: { helper: '^1.0.0' } },
    helper: { scripts: { postinstall: 'true' } },
  });
  const other = await startRegistry({ folder: (_, files) => fleet.folder('other', files), env: { HOME: fleet.base } });
  const work = [
    'npm install answer',
    `curl -fsSk ${other.url}answer`,
    put('src/meaning.js', `import answer from 'answer';\n${source('meaning', 'answer')}`),
    put('test/meaning.test.js', testOf('meaning', 1, 42)),
  ];
  const { code, stdout } = await fleet.assay('do', script(work.join('; ')), '--attempts', '1');
  expect([code, stdout]).toEqual([1, expect.stringContaining('t1 needs-approval')]);
  expect(stdout).toContain('+ answer 1.0.0 (from https://127.0.0.1');
  expect(stdout).toMatch(/\+ helper 1\.0\.0 \(.*runs a script when it is installed\)/);
  expect(stdout).not.toMatch(/integrity|resolved|sha512/);
  expect(other.requests).toEqual([]);

  await fleet.ok('task', 'approve', 't1');
  expect(JSON.parse(fleet.read('package-lock.json')).packages['node_modules/answer']).toMatchObject({
    resolved: `${url}answer/-/answer-1.0.0.tgz`,
    integrity: expect.stringMatching(/^sha512-/),
  });
  expect((await fleet.json('receipt', 'verify', 'HEAD')).predicate).toMatchObject({
    checks: [{ passed: 2, failed: 0 }],
    approvals: [{ code: 'protected-path' }, { code: 'protected-path' }],
  });
  expect(fleet.git('ls-files')).not.toContain('node_modules');
});

test("names every package of a new lock file, and quotes one that is not plainly a registry's", async () => {
  const entry = (name) => ({
    version: '2.0.0',
    resolved: `https://a.invalid/${name}/-/${name}-2.0.0.tgz`,
    integrity: 'x',
  });
  const many = Array.from({ length: 30 }, (_, at) => [`node_modules/p${at}`, entry(`p${at}`)]);
  const fork = { version: '1.0.0', resolved: 'git+https://b.invalid/fork.git' };
  const lock = lockOf({ ...Object.fromEntries(many), 'node_modules/fork': fork });
  const inspect = await inspector();
  const { reasons } = await inspect({ 'a.js': '' }, { 'package-lock.json': lock }, { policy: check('npm test') });
  const [{ detail }] = reasons.protectedPaths;
  expect(detail.match(/^\+ p\d+ 2\.0\.0 \(from https:\/\/a\.invalid\)$/gm)).toHaveLength(30);
  expect(detail).toContain('git+https://b.invalid/fork.git');
});
