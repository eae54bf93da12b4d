import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, mkdirSync, readdirSync, statSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet, policy, WAIT } from '../support/fleet.ts';

const HOUR_MS = 3_600_000;

/** Sparse, and past what one string or one read can hold. */
function inflate(path) {
  chmodSync(path, 0o600);
  truncateSync(path, 2.2e9);
  appendFileSync(path, '\n{"kind":"output","text":"the end"}\n');
}

test('a transcript keeps its start and its end, and a huge one that is stored breaks nothing', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: 'echo first; yes $(seq -s - 1000) | head -n 3000; echo last; touch a' });
  await fleet.ok('wave');
  const path = (await fleet.project()).store.pathOf((await fleet.events('task.lane-ended'))[0].transcript);
  expect(statSync(path).size).toBeLessThan(5 * 2 ** 20);
  expect(await fleet.transcript('t')).toMatch(/^ *first\n.*too long.*last\n$/s);

  inflate(path);
  await fleet.ok('gc');
  expect(await fleet.transcript('t')).toContain('the end');
});

test('a crashed lane with a huge transcript is put away', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: `echo half > half; ${WAIT}` });
  const wave = fleet.start(['wave']);
  await fleet.waiting('t');
  wave.child.kill('SIGKILL');
  await wave.done;
  inflate(join(fleet.dir, '.git/assay/transcripts/t@1.jsonl'));
  expect((await fleet.ok('task', 'diff', 't')).stdout).toContain('+half');
  expect(await fleet.transcript('t')).toContain('the end');
});

test('gc thins and expires backups, and keeps the version that was last replaced', async () => {
  const fleet = await Fleet.cheap();
  const ref = 'refs/assay/backup/worktrees/main';
  const now = Math.floor(Date.now() / HOUR_MS);
  for (const hours of [2000, 1500, 1000, 47.9, 47.5, 47.1, 1.9, 1.5]) {
    const env = { ...fleet.env, GIT_COMMITTER_DATE: `@${Math.round((now - hours) * 3600)} +0000` };
    const commit = fleet.git('commit-tree', '-m', `${hours}`, 'main^{tree}');
    execFileSync('git', ['update-ref', '--create-reflog', '-m', 'backup', ref, commit], { cwd: fleet.dir, env });
  }
  for (const name of ['main', 'deleted']) fleet.git('update-ref', `refs/assay/backup/heads/${name}`, 'main');
  const branches = () => fleet.git('for-each-ref', '--format=%(refname:lstrip=4)', 'refs/assay/backup/heads');

  await fleet.ok('gc');
  expect(fleet.git('log', '-g', '--format=%s', ref).split('\n')).toEqual(['1.5', '1.9', '47.1', '1000']);
  expect(branches()).toBe('deleted\nmain');
  fleet.commit({ 'assay.toml': policy({ more: '[limits]\nkeep_days = 0.0000001' }) });
  await fleet.ok('gc');
  expect(branches()).toBe('main');
});

test("gc keeps a project's latest installs, and none for long of a project that is gone", async () => {
  const fleet = await Fleet.cheap();
  const [own, gone] = [(await fleet.project()).id, 'gone'].map((id) => join(fleet.env.ASSAY_HOME, 'cache/setup', id));
  const install = (folder, hours) => {
    const time = new Date(Date.now() - hours * HOUR_MS);
    mkdirSync(join(folder, `${hours}`), { recursive: true });
    utimesSync(join(folder, `${hours}`), time, time);
  };
  for (const hours of [2, 3, 4, 5, 6, 7, 8]) install(own, hours);
  for (const hours of [2, 200]) install(gone, hours);
  await fleet.ok('gc');
  expect([readdirSync(own), readdirSync(gone)]).toEqual([['2', '3', '4', '5', '6'], ['2']]);
});
