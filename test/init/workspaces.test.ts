import { expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { RIGHT, setsExam, writes } from '../exam/support.ts';
import { NODE, openCourt, policy, pyLib, pyTest, pyTests } from '../judge/support.ts';
import { Rig } from '../support/rig.ts';
import { asTexts, courtAfterInit, policyFor, WITH_TOOLS } from './support.ts';

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const countsOn = async ({ base, context }) => {
  const { reasons, checks } = await checkBaseline(base, context);
  return [...reasons, ...checks.map(({ passed }) => passed)];
};

test('tests are read through Turborepo, which drops the variables that it does not know', async () => {
  const files = {
    ...inFolder('packages/a', NODE),
    'packages/a/package.json': { name: 'a', type: 'module', scripts: { test: 'node --test' } },
    'package.json': { name: 'all', packageManager: 'npm@10.0.0', workspaces: ['packages/*'] },
    'turbo.json': { tasks: { test: {} } },
    'assay.toml': policy('turbo run test --env-mode=strict', 'node'),
  };
  expect(await countsOn(await openCourt(asTexts(files), WITH_TOOLS))).toEqual([2]);
});

test('tests are read through `go test -C`, and `go -C … test`', async () => {
  const court = await openCourt({
    'assay.toml': policy('go test -C a ./... && go -C=b test .', 'go'),
    ...Object.fromEntries(
      ['a', 'b'].flatMap((name) => [
        [`${name}/go.mod`, `module ${name}\n`],
        [`${name}/x_test.go`, 'package x\nimport "testing"\nfunc TestX(t *testing.T) {}\n'],
      ]),
    ),
  });
  expect(await countsOn(court)).toEqual([2]);
});

test("each of Nx's projects gets its runner, with no script", async () => {
  const { checks } = await policyFor({
    'package.json': { scripts: { test: 'nx run-many -t test' }, devDependencies: { jest: '1', vitest: '1' } },
    'nx.json': {},
    ...inFolder('apps/api', { 'project.json': {}, 'jest.config.ts': '' }),
    ...inFolder('libs/ui', { 'project.json': {}, 'vite.config.ts': '' }),
  });
  expect(checks).toEqual([
    'cd apps/api && jest --passWithNoTests [jest]',
    'cd libs/ui && vitest run --passWithNoTests [vitest]',
  ]);
});

test('test files of one name in two projects are told apart, beside a project that has no test yet', async () => {
  const project = {
    'pytest.ini': '',
    'lib.py': pyLib(),
    'tests/test_a.py': pyTests(pyTest('adds', 'lib.add(1, 2)', 3)),
  };
  const court = await courtAfterInit({
    ...inFolder('api', project),
    ...inFolder('jobs', project),
    'new/setup.cfg': '',
    'new/a.py': '',
  });
  expect(court.checks.map(({ name }) => name)).toEqual(['api', 'jobs', 'new']);
  const { reasons } = await court.judge({
    'jobs/lib.py': pyLib('x', 'a - b'),
    'jobs/.python-version': '3',
    'api/zipimport.py': '',
  });
  expect(reasons.map(({ code, where }) => `${code} ${where?.file}`).sort()).toEqual([
    'protected-path api/zipimport.py',
    'protected-path jobs/.python-version',
    'test-failed jobs/tests/test_a.py',
  ]);
});

test("in a project with no test, the examiner's are the first", async () => {
  const rig = Rig.repo({ 'package.json': '{"type": "module"}', 'src/index.js': 'export const one = 1;\n' });
  expect((await rig.ok('init')).stdout).toMatch(/no test yet/);
  const agent = ['sh', '-c', `if [ $ASSAY_ROLE = examiner ]; then ${setsExam()}; else ${writes(RIGHT)}; fi`];
  const drafted = rig.read('assay.toml').replace(/^agent = .*/m, 'agent = "mine"\nexaminer = "mine"');
  rig.write({ 'assay.toml': `${drafted}[agents.mine]\ncommand = ${JSON.stringify(agent)}\n` });
  expect((await rig.ok('doctor')).stdout).toMatch(/^warn +baseline +There is no test yet/m);
  await rig.ok('do', 'Add discount(cents, percent).');
  expect(rig.git('ls-tree', '--name-only', 'main', 'test/').split('\n')).toEqual([
    'test/discount.test.js',
    'test/edges.test.js',
  ]);
});
