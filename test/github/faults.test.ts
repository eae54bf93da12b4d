import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { policy } from '../support/fleet.ts';
import { slow } from '../support/full.ts';
import { TOKEN } from './server.ts';
import { STEPWISE, team } from './team.ts';

async function expectLandedOnce({ fleet, forge, merged, verified }) {
  expect(merged()).toEqual(['a (#1)']);
  expect(forge.pulls).toHaveLength(1);
  expect(forge.comments.filter(({ body }) => body.includes('assay receipt'))).toHaveLength(1);
  expect(Object.keys(forge.branches())).toEqual(['main']);
  const task = await fleet.task('a');
  expect(task).toMatchObject({ state: 'landed', commit: forge.git('rev-parse', 'main'), attempts: [{}] });
  expect(await verified(task.commit)).toMatchObject({ valid: true });
}

test('a wave that is killed before and after every write in turn makes one pull request, and lands it once', async () => {
  const scene = await team();
  const { fleet, forge } = scene;
  await fleet.add({ a: 'touch a' });
  const log = join(fleet.folder('crash', { log: '' }), 'log');
  const env = { NODE_OPTIONS: `--import=${join(import.meta.dirname, 'crash.mjs')}`, CRASH_LOG: log };
  let ending = {};
  do {
    ending = await fleet.start(['wave'], { env }).done;
    if (!readFileSync(log, 'utf8').endsWith('after PUT /pulls/1/merge\n')) continue;
    // GitHub has merged it and Assay has not heard. Giving the task up now would leave that commit without a receipt.
    expect(forge.pulls[0].mergedAs).toBeDefined();
    expect((await fleet.assay('task', 'cancel', 'a')).stderr).toContain('its pull request may have merged');
  } while (ending.signal === 'SIGKILL');

  expect(ending.code).toBe(0);
  expect(readFileSync(log, 'utf8').match(/^.*after .*/gm)).toEqual([
    'open: after push refs/notes/assay:refs/notes/assay',
    'open: after push ID:refs/heads/assay/ID',
    'open: after POST /statuses/ID',
    'open: after POST /pulls',
    'open: after POST /issues/1/comments',
    'open: after PUT /pulls/1/merge',
    'merged: after push refs/notes/assay:refs/notes/assay',
    'merged: after push :refs/heads/assay/ID',
  ]);
  await expectLandedOnce(scene);
});

slow('every call fails once, each write after it took effect, and one wave still lands it once', async () => {
  const scene = await team();
  const { fleet, forge, api } = scene;
  // The receipt's comment will be on the last of several pages.
  api.pageSize = 2;
  forge.comments.push(...[1, 2, 3, 4].map((n) => ({ number: 1, body: `Comment ${n}` })));
  const failed = new Set();
  api.after = ({ id }) => {
    if (failed.has(id)) return undefined;
    return failed.add(id).size % 2 ? { status: 502, message: 'Bad Gateway' } : { hangUp: true };
  };
  await fleet.add({ a: 'touch a' });
  await fleet.ok('wave');

  expect([...failed]).toEqual(expect.arrayContaining(['pulls/create', 'issues/create-comment', 'pulls/merge']));
  expect(scene.callsTo('pulls/merge')).toHaveLength(1);
  await expectLandedOnce(scene);
});

test('a short rate limit is sat out, a long one ends the wave, and unchanged replies are asked for by their tag', async () => {
  const scene = await team();
  const { fleet, api, callsTo } = scene;
  const reset = Math.ceil(Date.now() / 1000) + 3600;
  const limits = [
    { status: 429, message: 'You have exceeded a secondary rate limit.', headers: { 'retry-after': '1' } },
    {
      status: 403,
      message: 'API rate limit exceeded',
      headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset },
    },
  ];
  api.before = ({ id }) => id === 'pulls/create' && limits.shift();
  await fleet.add({ a: 'touch a' });
  const { code, stdout } = await fleet.assay('wave');

  expect(code).toBe(1);
  expect(stdout).toContain(`GitHub's rate limit is reached, until ${new Date(reset * 1000).toISOString()}.`);
  const [first, second] = api.calls.slice(-2);
  expect([first.status, second.status]).toEqual([429, 403]);
  expect(second.time - first.time).toBeGreaterThanOrEqual(990);
  await fleet.ok('wave');
  expect(callsTo('repos/get').at(-1).status).toBe(304);
  await expectLandedOnce(scene);
});

test("the remote's refusal of one branch is shown, and holds up no other", async () => {
  const { fleet, forge, merged } = await team();
  const hook = join(forge.dir, 'hooks/update');
  writeFileSync(hook, '#!/bin/sh\ncase $1 in */assay/a-*) echo "not this one" >&2; exit 1; esac\n', { mode: 0o755 });
  await fleet.add({ a: 'touch a', b: 'touch b' });
  const { tasks } = await fleet.json('wave');
  expect(tasks).toMatchObject([
    { state: 'admitted', why: expect.stringMatching(/^origin refused the branch assay\/a-.*not this one/) },
    { state: 'landed' },
  ]);
  expect(merged()).toEqual(['b (#1)']);
});

test('a wave that could not land says why before any agent runs', async () => {
  const { fleet, api } = await team();
  const failure = async (env = {}) => JSON.parse((await fleet.start(['do', 'x', '--json'], { env }).done).stdout).error;
  const commitLand = (land) => fleet.commit({ 'assay.toml': policy({ more: `[land]\nmode = "pr"\n${land}` }) });

  // Only the test's own gh is on this PATH, ahead of any that the machine has.
  const bin = fleet.folder('bin', { gh: '#!/bin/sh\nexit 1\n' });
  chmodSync(join(bin, 'gh'), 0o755);
  expect((await failure({ GH_ENTERPRISE_TOKEN: '', PATH: `${bin}:${fleet.env.PATH}` })).code).toBe('no-github-token');
  expect((await failure({ GITHUB_API_URL: '' })).message).toBe('The remote origin is not on github.com.');
  commitLand('');
  expect((await failure()).message).toContain('must name where to push');
  commitLand(`remote = "${api.url}/acme/widgets"`);
  expect((await failure()).code).toBe('no-remote');
  commitLand(`remote = "origin"\napi = "${api.url}"`);
  expect((await failure()).message).toContain('unknown key "api"');
  fleet.commit({ 'assay.toml': policy() });
  fleet.git('push', '-q');
  commitLand('remote = "origin"');
  expect((await failure()).message).toBe('Your main says mode = "pr", and origin/main does not.');

  expect(await fleet.states()).toEqual({});
  expect(api.calls).toEqual([]);
});

test("the token is gh's for the API's own host where GH_ENTERPRISE_TOKEN is not set, and a wrong one is named", async () => {
  const { fleet, forge, api } = await team({ run: 'true', land: STEPWISE });
  await fleet.add({ a: 'touch a' });
  fleet.env.GH_ENTERPRISE_TOKEN = 'wrong-token';
  expect((await fleet.json('wave')).error).toMatchObject({
    message: 'GitHub answered 401: Bad credentials',
    hint: 'Check that your token may use acme/widgets.',
  });
  expect(await fleet.events('task.started')).toEqual([]);

  const asked = `auth token --hostname ${new URL(api.url).host}`;
  const bin = fleet.folder('bin', { gh: `#!/bin/sh\n[ "$*" = "${asked}" ] && echo ${TOKEN}\n` });
  chmodSync(join(bin, 'gh'), 0o755);
  await fleet.start(['wave'], { env: { GH_ENTERPRISE_TOKEN: '', PATH: `${bin}:${fleet.env.PATH}` } }).done;
  expect(forge.pulls).toHaveLength(1);
  expect((await fleet.ok('task', 'cancel', 'a')).stdout).toContain('Pull request #1 stays open.');
});
