import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { laneSetupFor } from '../../src/judge/lane-setup.ts';
import { startRegistry } from '../support/registry.ts';
import { PYTHON, Rig, writeFiles } from '../support/rig.ts';
import { jsLib, NODE, NODE_FIX, NODE_TASK, openCourt, policy, summary } from './support.ts';

test("installs from the user's own registry with their certificate, once, with their token added by the proxy", async () => {
  const setup =
    '[setup]\nrun = "npm install --fetch-retries=0"\ninputs = ["package.json"]\noutputs = ["node_modules"]\n';
  const rig = Rig.repo({
    'assay.toml': policy('node -e "process.exit(require(\'answer\') - 42)"', '', setup),
    'package.json': '{"dependencies": {"answer": "1.0.0"}}',
  });
  const { url, requests, certificate } = await startRegistry(rig);
  const token = `${url.replace('https:', '')}:_authToken=made-up`;
  writeFiles(rig.env.HOME, { '.npmrc': `registry=${url}\ncafile=${certificate}\n${token}\n` });
  for (const name of ['one.txt', 'two.txt']) {
    rig.commit({ [name]: 'new' });
    expect(await rig.json('judge')).toMatchObject({ verdict: 'admitted', reasons: [] });
  }
  expect(requests.map((request) => [request.url, request.headers.authorization])).toEqual([
    ['/answer', 'Bearer made-up'],
    ['/answer/-/answer-1.0.0.tgz', 'Bearer made-up'],
  ]);
});

test("installs from the folders that the user's pip is set to, and sees nothing beside them", async () => {
  const run = 'pip download -q --no-deps -d deps indexed linked && ! ls /assay/packages/*/private';
  const setup = `[setup]\nrun = "${PYTHON} -m ${run}"\noutputs = ["deps"]\n`;
  const rig = Rig.repo({ 'assay.toml': policy('ls deps/indexed-1* deps/linked-1*', '', setup) });
  const mirror = rig.folder('a mirror', {
    'simple/indexed/index.html': '<a href="../../packages/indexed-1-py3-none-any.whl">indexed</a>',
    private: 'not for setup',
  });
  for (const [folder, name] of Object.entries({ packages: 'indexed', wheels: 'linked' })) {
    const cwd = rig.folder(name, {
      [`${name}-1.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1\n`,
      [`${name}-1.dist-info/WHEEL`]: 'Wheel-Version: 1.0\n',
    });
    mkdirSync(join(mirror, folder));
    const wheel = join(mirror, folder, `${name}-1-py3-none-any.whl`);
    execFileSync(PYTHON, ['-m', 'zipfile', '-c', wheel, `${name}-1.dist-info`], { cwd });
  }
  const [index, links] = ['simple', 'wheels'].map((name) => pathToFileURL(join(mirror, name)).href);
  Object.assign(rig.env, { PIP_CONFIG_FILE: '/dev/null', PIP_INDEX_URL: index, PIP_FIND_LINKS: links });
  rig.commit({ 'one.txt': 'new' });

  expect(await rig.json('judge')).toMatchObject({ verdict: 'admitted', reasons: [] });
});

test("the policy that init writes for Go installs from the user's module proxy", async () => {
  const MODULE = 'example.invalid/answer';
  const rig = Rig.repo({
    'go.mod': `module example.invalid/lib\n\ngo 1.19\n\nrequire ${MODULE} v1.0.0\n`,
    'lib_test.go': `package lib\n\nimport (\n"testing"\n"${MODULE}"\n)\n\nfunc TestIt(t *testing.T) { if answer.It != 42 { t.Fail() } }\n`,
  });
  const proxy = rig.folder('proxy', {
    [`${MODULE}/@v/v1.0.0.info`]: '{"Version": "v1.0.0"}',
    [`${MODULE}/@v/v1.0.0.mod`]: `module ${MODULE}\n`,
  });
  const cwd = rig.folder('module', { [`${MODULE}@v1.0.0/it.go`]: 'package answer\n\nconst It = 42\n' });
  const zip = 'import sys, zipfile; z = zipfile.ZipFile(sys.argv[1], "w"); z.write(sys.argv[2]); z.close()';
  execFileSync(PYTHON, ['-c', zip, join(proxy, MODULE, '@v/v1.0.0.zip'), `${MODULE}@v1.0.0/it.go`], { cwd });
  Object.assign(rig.env, { GOPROXY: pathToFileURL(proxy).href, GOSUMDB: 'off', GOFLAGS: '-modcacherw' });
  execFileSync('go', ['mod', 'tidy'], { cwd: rig.dir, env: rig.env, stdio: 'ignore' });
  await rig.ok('init');
  rig.commit({ 'one.txt': 'old' });
  rig.commit({ 'one.txt': 'new' });

  expect(await rig.json('judge')).toMatchObject({ verdict: 'admitted', evidence: { checks: [{ passed: 1 }] } });
});

test('a long failure is shown with its last lines, where the cause is', async () => {
  const setup = '[setup]\nrun = "seq 100; echo no such $((6 * 7)) >&2; false"\noutputs = ["deps"]\n';
  const rig = Rig.repo({ 'assay.toml': policy('true', '', setup) });
  rig.commit({ 'one.txt': 'new' });
  expect((await rig.assay('judge')).stdout).toMatch(/ 10\n +… 81 more lines, in --json\n +92\n.*no such 42/s);
});

test('reaches no other host, and names the one that it wanted', async () => {
  const { url, requests } = await startRegistry(new Rig());
  const setup = `[setup]\nrun = "curl -fsS --noproxy '' ${url}"\noutputs = ["deps"]\n`;
  const court = await openCourt({ 'assay.toml': policy('true', '', setup) });
  const { reasons } = await checkBaseline(court.base, court.context);
  expect(reasons).toMatchObject([{ code: 'setup-failed', outcome: 'error' }]);
  expect(reasons[0].detail).toContain(`It was not allowed to reach ${new URL(url).host}`);
  expect(requests).toEqual([]);
});

test("runs again for the candidate's inputs, and no run can alter what it made", async () => {
  const run = 'mkdir -p a/deps && cp list a/deps && ln -s /etc deps && ! grep -q bad list';
  const setup = `[setup]\nrun = "${run}"\ninputs = ["list"]\noutputs = ["**/deps"]\n`;
  const check = 'cmp list a/deps/list && test ! -e deps && echo spoiled > a/deps/list';
  const court = await openCourt({ 'assay.toml': policy(check, '', setup), list: 'one', 'lib.js': 'base' });
  const verdictOn = async (changes) => summary(await court.judge(changes, { proof: 'none', mayEdit: ['**'] }));
  const setups = () => court.started.filter(({ command }) => command === run).length;
  expect([await verdictOn({ 'lib.js': 'changed' }), setups()]).toEqual(['admitted', 1]);
  expect([await verdictOn({ 'lib.js': 'changed', list: 'two' }), setups()]).toEqual(['admitted', 2]);
  expect(await verdictOn({ list: 'bad' })).toBe('refused setup-failed');
  expect(await verdictOn({ 'a/deps/extra.js': 'unseen by any check' })).toBe('refused setup-output');

  const { mounts } = await laneSetupFor(court.base, court.context);
  const layers = join(court.rig.base, 'layers');
  mkdirSync(layers);
  expect(mounts(layers)).toMatchObject([{ access: 'copy-on-write', target: '/workspace/a/deps' }]);
  expect(readFileSync(join(mounts(layers)[0].source, 'list'), 'utf8')).toBe('one');
});

test('builds each judged tree, and traces compiled tests to their source', async () => {
  const build = '[setup]\nbuild = "mkdir dist && cp -r *.js test dist && node --check dist/l*.js"\n';
  const court = await openCourt({ ...NODE, 'assay.toml': policy('node --test dist/test/*.js', 'node', build) });
  const verdict = await court.judge(NODE_FIX, { tests: NODE_TASK });
  expect([summary(verdict), verdict.evidence.steps.at(-1).status]).toEqual(['admitted', 'passed']);
  expect(summary(await court.judge({ 'lib.js': `${jsLib()} not a program` }))).toBe('refused build-failed');
});

test('node-gyp is given the headers of the Node that runs it, and fetches none', async () => {
  const setup = '[setup]\nrun = "npm run --silent configure"\noutputs = ["build"]\n';
  const court = await openCourt({
    'assay.toml': policy('test -f build/Makefile', '', setup),
    'package.json': '{"scripts": {"configure": "node-gyp configure"}}',
    'binding.gyp': '{"targets": [{"target_name": "addon", "sources": ["addon.c"]}]}',
  });
  expect(await checkBaseline(court.base, court.context)).toMatchObject({ reasons: [] });
});

test('an addon finds the headers that a Node shares with other programs, and a failed build shows its cause', async () => {
  const noise = "for (let i = 0; i < 99; i++) console.log('npm error gyp info spawn args')";
  const court = await openCourt({
    'assay.toml': policy('true', '', '[setup]\nrun = "node -r ./conda.cjs node-gyp.js"\n'),
    // The hook has run by now, so it runs again for this Node's place.
    'conda.cjs': `require('node:fs').cpSync('conda', '/tmp/conda', { recursive: true });
process.execPath = '/tmp/conda/bin/node';
delete process.env.npm_config_nodedir;
const hook = Object.keys(require.cache).find((path) => path.endsWith('node-headers.cjs'));
delete require.cache[hook];
require(hook);`,
    'conda/include/node/node.h': '',
    'conda/include/uv.h': '#error the cause\n',
    'node-gyp.js': `const { stderr } = require('node:child_process').spawnSync('sh', ['-c', 'echo "#include <uv.h>" | cc -E -']);
console.log(String(stderr)); ${noise}; process.exitCode = 1;`,
  });
  const [{ detail }] = (await checkBaseline(court.base, court.context)).reasons;
  expect(detail).toContain('#error the cause');
  expect(detail).not.toContain('gyp info');
});
