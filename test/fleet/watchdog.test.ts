import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { sha256 } from '../../src/kernel/digest.ts';
import { Fleet, policy, script, WAIT } from '../support/fleet.ts';
import { until } from '../support/rig.ts';

const TOKEN = ['ghp', '_', 'q8Zr3LmX0vTb7NcY2kWd9HsF4pJa6UeG1oRi'].join('');
const cycle = async (fleet) => (await fleet.json('watchdog', '--once')).projects[0];

test('a cycle backs up branches, uncommitted work and lanes, and touches no index or file', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: `echo lane > lane.txt; ${WAIT}` });
  fleet.start(['wave']);
  await fleet.waiting('t');
  fleet.write({ 'staged.txt': 'staged' }).git('add', 'staged.txt');
  fleet.write({ 'src/same.js': 'edited', 'untracked.txt': 'new' });
  const index = () => [readFileSync(join(fleet.dir, '.git/index')), statSync(join(fleet.dir, '.git/index')).mtimeMs];
  const before = index();
  expect((await fleet.json('status')).watchdog.heartbeat).toBeUndefined();

  expect(await cycle(fleet)).toMatchObject({ status: 'OK', secrets: [] });

  expect(index()).toEqual(before);
  expect(fleet.git('diff', '--name-only', 'main', 'refs/assay/backup/worktrees/main')).toBe(
    'src/same.js\nstaged.txt\nuntracked.txt',
  );
  expect(fleet.git('show', 'refs/assay/backup/lanes/t:lane.txt')).toBe('lane');
  expect(fleet.git('rev-parse', 'refs/assay/backup/heads/main')).toBe(fleet.first);
  expect((await fleet.json('status')).watchdog.heartbeat).toBeDefined();
  expect((await cycle(fleet)).backedUp).toEqual([]);

  fleet.write({ 'untracked.txt': null });
  await cycle(fleet);
  expect(fleet.git('show', 'refs/assay/backup/worktrees/main@{1}:untracked.txt')).toBe('new');
});

test('backups leave only for the remote that the policy names, and without secrets or held-out tests', async () => {
  const fleet = await Fleet.cheap({ files: { 'heldout/a.txt': 'HIDDEN-ONE' } });
  const remote = join(fleet.base, 'remote.git');
  fleet.git('init', '-q', '--bare', remote);
  fleet.git('remote', 'add', 'origin', remote);
  const everything = () => fleet.git('-C', remote, 'cat-file', '--batch-all-objects', '--batch');
  fleet.write({ 'work.txt': 'PLAIN-WORK', 'leak.txt': `token = ${TOKEN}\n`, 'private/test/b.txt': 'HIDDEN-TWO' });
  await fleet.ok('task', 'add', 'x', '--heldout', 'private');

  const first = await cycle(fleet);
  expect(first.secrets).toEqual([expect.stringContaining('leak.txt')]);
  expect(JSON.stringify(first)).not.toContain(TOKEN);
  expect(everything()).toBe('');

  fleet.commit({ 'assay.toml': policy({ more: '[watchdog]\nremote = "origin"' }) });
  expect((await cycle(fleet)).sent).toBe(2);
  expect(everything()).toContain('PLAIN-WORK');
  expect(everything()).not.toMatch(new RegExp(`HIDDEN|${TOKEN}`));
  expect((await cycle(fleet)).sent).toBe(0);
});

test('backups go to no address that a policy gives, and lack every kind of held-out test', async () => {
  const workspace = (name) => ({ [`${name}/wiring.toml`]: '', [`${name}/heldout/m/a.txt`]: `HIDDEN-${name}` });
  const fleet = await Fleet.cheap({ files: { ...workspace('old'), '.gitattributes': '* text=auto\n' } });
  const remote = join(fleet.base, 'remote.git');
  fleet.git('init', '-q', '--bare', remote);
  const everything = () => fleet.git('-C', remote, 'cat-file', '--batch-all-objects', '--batch');
  fleet.commit({ 'assay.toml': policy({ more: `[watchdog]\nremote = "${remote}"` }) });
  expect(await cycle(fleet)).toMatchObject({ status: 'FAILED', message: expect.stringContaining('no remote named') });
  expect(everything()).toBe('');

  fleet.git('remote', 'add', 'origin', remote);
  fleet.commit({ 'assay.toml': policy({ more: '[watchdog]\nremote = "origin"' }) });
  fleet.write({ ...workspace('new'), 'private/test/b.txt': 'HIDDEN-WINDOWS\r\n' });
  await fleet.ok('task', 'add', 'x', '--heldout', 'private');
  expect((await cycle(fleet)).sent).toBe(2);
  expect(everything()).not.toContain('HIDDEN');
});

test('a branch that was made between two cycles is scanned', async () => {
  const fleet = await Fleet.cheap();
  await cycle(fleet);
  fleet.git('switch', '-q', '-c', 'side');
  fleet.commit({ 'leak.txt': `token = ${TOKEN}\n` });
  fleet.git('switch', '-q', 'main');
  expect((await cycle(fleet)).secrets).toEqual([expect.stringContaining('leak.txt')]);
});

test.each([
  ['for one project', (fleet) => fleet.ok('halt'), []],
  ['for all', (fleet) => fleet.ok('halt', '--all'), ['--all']],
  ['that cannot be read', (fleet) => mkdirSync(join(fleet.dir, '.git/assay/halt')), []],
])('with a halt %s, a cycle and a wave log HALTED and do nothing', async (_, halt, flags) => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: 'echo a > a.txt' });
  await halt(fleet);

  expect((await cycle(fleet)).status).toBe('HALTED');
  expect(await fleet.assay('wave')).toMatchObject({ code: 1, stdout: expect.stringContaining('HALTED') });
  expect((await fleet.ok('log')).stdout.match(/HALTED/g)).toHaveLength(2);
  expect(fleet.git('for-each-ref', 'refs/assay')).toBe('');

  await fleet.ok('resume', ...flags);
  await fleet.ok('wave');
});

test('a stale heartbeat gets the watchdog started again, unless halted', async () => {
  const fleet = await Fleet.cheap();
  const duty = () => JSON.parse(readFileSync(join(fleet.env.ASSAY_HOME, 'state/watchdog/duty.json'), 'utf8'));
  const first = fleet.start(['watchdog', '--interval', '1']);
  await until(() => first.output.stdout.includes('OK'));
  first.child.kill('SIGKILL');
  await fleet.ok('halt', '--all');
  await sleep(3100);
  expect((await fleet.json('status')).watchdog.state).toBe('stale');
  expect(duty().pid).toBe(first.child.pid);

  await fleet.ok('resume', '--all');
  const heartbeat = () => readFileSync(join(fleet.env.ASSAY_HOME, 'state/watchdog/heartbeat'), 'utf8');
  const stale = heartbeat();
  expect((await fleet.ok('status')).stderr).toContain('started again');
  const { pid } = duty();
  onTestFinished(() => process.kill(pid, 'SIGKILL'));
  await until(() => heartbeat() !== stale);
  expect((await fleet.assay('watchdog')).stderr).toContain('already running');
});

test('a lane whose wave is stuck is ended, and its work is kept', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: `echo half > half.txt; ${WAIT}` });
  const wave = fleet.start(['wave']);
  await fleet.waiting('t');
  wave.child.kill('SIGSTOP');
  utimesSync(join(fleet.dir, '.git/assay/transcripts/t@1.jsonl'), 0, 0);

  expect((await cycle(fleet)).stalled).toEqual(['t']);

  expect((await wave.done).signal).toBe('SIGKILL');
  expect((await fleet.ok('task', 'diff', 't')).stdout).toContain('+half');
});

test('the systemd unit runs this very command', async () => {
  const { stdout } = await (await Fleet.cheap()).ok('watchdog', '--systemd');
  expect(stdout).toMatch(/^ExecStart=".*node" ".*assay.js" watchdog --interval 150$/m);
});

test('a webhook and a command are told when a task needs a person, and when the wave ends', async () => {
  const fleet = await Fleet.cheap();
  const posted = [];
  const server = createServer(async (request, response) => response.end(`${posted.push(await json(request))}`));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  const env = {
    ASSAY_NOTIFY_URL: `http://127.0.0.1:${server.address().port}/`,
    ASSAY_NOTIFY_COMMAND: 'cat >> told.jsonl',
  };

  await fleet.start(['do', script('echo "# x" >> assay.toml')], { env }).done;

  expect(posted).toMatchObject([{ event: 'needs-person', task: 't1' }, { event: 'wave-ended' }]);
  expect(
    readFileSync(join(fleet.env.HOME, 'told.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(posted);
});

test('gc drops the lanes of tasks that landed long ago and what nothing names, and keeps unlanded work', async () => {
  const fleet = await Fleet.cheap({ run: '! test -e broken', more: '[limits]\nkeep_days = 0.0000001' });
  await fleet.add({ good: 'echo said-good; echo a > a.txt', bad: { run: 'echo said-bad; touch broken', attempts: 1 } });
  await fleet.assay('wave');
  const store = join(fleet.dir, '.git/assay/store');
  fleet.write({ [`.git/assay/store/00/${'1'.repeat(62)}`]: 'stray' });
  for (const path of readdirSync(store, { recursive: true })) utimesSync(join(store, path), 0, 0);
  // A wave collects by itself once a day has passed.
  utimesSync(join(fleet.dir, '.git/assay/last-gc'), 0, 0);

  await fleet.assay('wave');

  expect(fleet.git('for-each-ref', '--format=%(refname)', 'refs/assay/tasks')).toBe('refs/assay/tasks/bad/1');
  expect(await fleet.transcript('good')).toBe('');
  expect(readdirSync(store, { recursive: true })).not.toContain(`00/${'1'.repeat(62)}`);
  expect((await fleet.json('gc')).removed).toMatchObject({ objects: 0, snapshots: 0 });
  fleet.git('gc', '-q', '--prune=now');
  expect(await fleet.transcript('bad')).toContain('said-bad');
  expect((await fleet.ok('task', 'diff', 'bad')).stdout).toContain('broken');
  expect((await fleet.task('good')).attempts[0].verdict).toBe('admitted');
});

test("gc keeps a task's empty file when an empty transcript expires", async () => {
  const fleet = await Fleet.cheap({ more: '[limits]\nkeep_days = 0.0000001' });
  await fleet.add({ silent: 'touch a.txt' });
  await fleet.ok('wave');
  await fleet.add({ later: { run: 'touch b.txt', tests: fleet.folder('tests', { 'test/__init__.py': '' }) } });
  const store = join(fleet.dir, '.git/assay/store');
  for (const path of readdirSync(store, { recursive: true })) utimesSync(join(store, path), 0, 0);

  await fleet.ok('gc');

  expect((await fleet.project()).store.has(sha256(''))).toBe(true);
});
