import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Backoff } from '../../src/fleet/wave/backoff.ts';
import { Backlog } from '../../src/tasks/backlog.ts';
import { addFunction, Fleet, policy, WAIT } from '../support/fleet.ts';

const LINES = { 'list.txt': '1\n2\n3\n4\n5\n6\n7\n8\n' };
const touch = (id) => `echo ${id} > ${id}.txt`;

/** Runs the lanes while a rebase seems to hold the branch, so that all are admitted on one base and meet in one batch. */
async function admitAll(fleet, tasks) {
  await fleet.add(tasks);
  fleet.write({ '.git/rebase-merge/head-name': 'refs/heads/main\n' });
  expect((await fleet.assay('wave')).code).toBe(1);
  expect((await fleet.task(Object.keys(tasks)[0])).why).toBe('main is being rebased.');
  fleet.write({ '.git/rebase-merge': null });
}

test('a batch lands on one run of its tip, and each receipt says which tree ran', async () => {
  const fleet = await Fleet.cheap({ files: LINES });
  await admitAll(fleet, { a: 'sed -i s/1/one/ list.txt', b: 'sed -i s/8/eight/ list.txt', c: touch('c') });
  await fleet.ok('wave');

  expect(fleet.read('list.txt')).toBe('one\n2\n3\n4\n5\n6\n7\neight\n');
  const tip = { on: 'batch-tip', commit: fleet.git('rev-parse', 'main'), tree: fleet.git('rev-parse', 'main^{tree}') };
  const receipts = await Promise.all(
    ['main~2', 'main~1', 'main'].map((revision) => fleet.json('receipt', 'verify', revision)),
  );
  expect(receipts.map(({ predicate }) => predicate.ran)).toEqual([tip, tip, { on: 'own-tree' }]);
});

test('two changes that pass alone and fail together: one goes back to a lane, and the bystanders land', async () => {
  const fleet = await Fleet.cheap({ run: '! { test -e left.txt && test -e right.txt; }' });
  const once = (id) => ({ run: touch(id), attempts: 1 });
  await admitAll(fleet, { a: once('a'), left: once('left'), right: once('right'), z: once('z') });
  expect((await fleet.assay('wave')).code).toBe(1);

  const states = await fleet.states();
  expect([states.a, states.z, ...[states.left, states.right].sort()]).toEqual(['landed', 'landed', 'failed', 'landed']);
  const loser = await fleet.task(states.left === 'failed' ? 'left' : 'right');
  expect(loser.attempts).toMatchObject([{ verdict: 'admitted', returned: { length: 1 } }, { verdict: 'refused' }]);
});

test('a conflict goes to a fresh lane with the earlier diff, spends no attempt, and takes neither side', async () => {
  const fleet = await Fleet.cheap({ files: LINES });
  const append = (word) => ({ run: `cat /tmp/brief; echo ${word} >> list.txt`, attempts: 1 });
  await admitAll(fleet, { a: append('apple'), b: append('berry') });
  await fleet.ok('wave');

  const second = fleet.landed()[1];
  expect(fleet.read('list.txt').split('\n').slice(8).sort()).toEqual(['', 'apple', 'berry']);
  expect(await fleet.transcript(second, 2)).toMatch(
    /list.txt was also changed[\s\S]*The earlier change[\s\S]*\+(apple|berry)/,
  );
  expect((await fleet.json('incidents')).incidents).toMatchObject([{ class: 'conflict', task: second }]);
});

test('a conflict in a declared generated file is mended by its generator', async () => {
  const generate = 'ls parts > index.txt';
  const fleet = await Fleet.cheap({
    files: { 'parts/0': '', 'index.txt': '0\n' },
    more: `[[generated]]\nfiles = ["index.txt"]\nrun = "${generate}"`,
  });
  await admitAll(fleet, { a: `touch parts/a; ${generate}`, b: `touch parts/b; ${generate}` });
  await fleet.ok('wave');
  expect(fleet.read('index.txt')).toBe('0\na\nb\n');
  expect(await fleet.events('task.returned')).toEqual([]);
});

test('what the user commits during a wave is kept', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: `${WAIT}; ${touch('t')}` });
  const wave = fleet.start(['wave']);
  await fleet.waiting('t');
  fleet.commit({ 'mine.txt': 'mine' }, 'mine');
  await fleet.release('t');
  expect((await wave.done).code).toBe(0);
  expect(fleet.landed()).toEqual(['mine', 't']);
  expect((await fleet.json('receipt', 'verify', 'main')).predicate.base).toBe(fleet.git('rev-parse', 'main~1'));
});

test('a commit that the user dropped meanwhile does not come back', async () => {
  const fleet = await Fleet.cheap();
  fleet.commit({ 'mistake.txt': 'oops' });
  await admitAll(fleet, { t: touch('t') });
  fleet.git('reset', '-q', '--hard', 'HEAD~1');
  await fleet.ok('wave');
  expect(fleet.git('diff', '--name-only', fleet.first, 'main')).toBe('t.txt');
});

test('a change is judged again by a policy that has changed since', async () => {
  const fleet = await Fleet.cheap();
  await admitAll(fleet, { t: touch('t') });
  fleet.commit({ 'assay.toml': policy({ check: 'run = "true"', more: '[gates]\nprotected = ["t.txt"]' }) }, 'stricter');
  await fleet.assay('wave');
  expect(await fleet.states()).toEqual({ t: 'needs-approval' });
  expect(fleet.landed()).toEqual(['stricter']);
});

test.each([
  ['an edit', 'list.txt', 'Your uncommitted changes to list.txt are in the way.'],
  ['an untracked file', 'new.txt', 'Your uncommitted changes to new.txt are in the way.'],
  ['an ignored file', 'local.txt', 'local.txt'],
])("%s of the user's that is in the way keeps that task waiting, and is never overwritten", async (_, path, why) => {
  const fleet = await Fleet.cheap({ files: LINES });
  await admitAll(fleet, { blocked: `echo theirs > ${path}`, free: touch('free') });
  fleet.write({ [path]: 'mine', '.git/info/exclude': 'local.txt\n' });

  expect((await fleet.assay('wave')).code).toBe(1);

  expect(await fleet.task('blocked')).toMatchObject({ state: 'admitted', why: expect.stringContaining(why) });
  expect(fleet.read(path)).toBe('mine');
  expect(fleet.landed()).toEqual(['free']);
  fleet.git('stash', '-q', '--all');
  await fleet.ok('wave');
  expect(fleet.read(path)).toBe('theirs\n');
});

test("landing runs none of the repository's hooks", async () => {
  const fleet = await Fleet.cheap();
  const mark = join(fleet.base, 'hook-ran');
  for (const hook of ['post-merge', 'reference-transaction', 'post-index-change']) {
    fleet.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${mark}\n` });
    chmodSync(join(fleet.dir, '.git/hooks', hook), 0o755);
  }
  await fleet.add({ t: touch('t') });
  await fleet.ok('wave');
  expect(existsSync(mark)).toBe(false);
});

test('a flaky test that hits a batch is retried and recorded, and the batch lands whole', async () => {
  // Its luck is scripted: it fails in the batch's full run, and when it is rerun alone on the base.
  const flaky = `import assert from 'node:assert';
import { existsSync as has } from 'node:fs';
import test from 'node:test';
test('moody', () => assert(has('test/same.test.js') ? !(has('src/a.js') && has('src/b.js')) : has('src/a.js')));`;
  const fleet = await Fleet.create({ files: { 'test/moody.test.js': flaky } });
  await admitAll(fleet, { a: addFunction('a'), b: addFunction('b') });
  await fleet.ok('wave');
  expect(await fleet.events('task.returned')).toEqual([]);
  expect((await fleet.json('receipt', 'verify', 'main')).predicate.checks[0].flaky).toEqual([
    expect.stringContaining('moody'),
  ]);
  expect((await fleet.json('incidents')).counts.flake).toBe(1);
});

test('a new test that breaks an old one only when the suite runs whole does not land, and spends its attempt', async () => {
  const old = `import assert from 'node:assert';
import { existsSync } from 'node:fs';
import test from 'node:test';
test('tidy', () => assert(!existsSync('test/a.test.js')));`;
  const fleet = await Fleet.create({ files: { 'test/tidy.test.js': old } });
  await fleet.add({ a: { run: `cat /tmp/brief; ${addFunction('a')}`, attempts: 2 } });
  const env = { ASSAY_NOTIFY_COMMAND: `cat >> '${fleet.base}/told'` };
  expect((await fleet.start(['wave'], { env }).done).code).toBe(1);
  const sentBack = { returned: [{ code: 'test-failed' }] };
  expect(await fleet.task('a')).toMatchObject({ state: 'failed', attempts: [sentBack, sentBack] });
  expect(fleet.read('../told')).toContain('Task a failed');
  const brief = await fleet.transcript('a', 2);
  expect(brief).toContain('tidy');
  expect(brief).not.toContain('passed on an older base');
  expect(fleet.landed()).toEqual([]);
});

test('a landing that was blocked leaves nothing to recover, and is tried less and less often', async () => {
  const fleet = await Fleet.cheap();
  await admitAll(fleet, { t: touch('t') });
  const backlog = new Backlog(await fleet.project());
  expect(backlog.unsettled()).toEqual([]);

  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const [backoff, task] = [new Backoff(true), backlog.get('t')];
  const allowedAfter = (seconds) => {
    backoff.putAside(task);
    vi.setSystemTime(Date.now() + seconds * 1000);
    return backoff.allows(task);
  };
  expect([16, 16, 61, 121, 241, 301].map(allowedAfter)).toEqual([true, false, true, true, true, true]);
});
