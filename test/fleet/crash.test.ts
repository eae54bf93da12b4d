// CI runs a seeded sample. TESTS=full kills at every durable step and at 200 instants.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fleet, WAIT } from '../support/fleet.ts';
import { FULL } from '../support/full.ts';
import { until } from '../support/rig.ts';

const SEED = Number(process.env.CRASH_SEED ?? 20261231);
const LONG = { timeout: 3 * 60 * 60_000 };
const crashingAt = (step) => ({
  env: { CRASH_AT: `${step}`, NODE_OPTIONS: `--import=${join(import.meta.dirname, '../support/crash.mjs')}` },
});
const fractions = (numRuns) =>
  fc.sample(fc.noBias(fc.integer({ min: 1, max: 9999 })), { seed: SEED, numRuns }).map((n) => n / 10_000);

/** A backlog with a refusal, a batch, a conflict and a dependency. `check` resumes a killed wave and compares it with a calm one. */
async function scenario() {
  const fleet = await Fleet.cheap({ run: '! test -e broken', files: { 'src/list': '0\n' } });
  // A lane may begin with what a killed one left.
  const append = (word) => `echo ${word} >> src/list; sort -uo src/list src/list`;
  await fleet.add({
    a: { run: append('a'), attempts: 1 },
    b: { run: append('b'), attempts: 1 },
    c: {
      run: 'if grep -q "did no[t] land" /tmp/brief; then rm -f broken; echo c > test/c.txt; else touch broken; fi',
      attempts: 2,
    },
    d: { run: 'cp test/c.txt src/d', after: 'c', attempts: 1 },
  });
  const pristine = join(fleet.base, 'pristine');
  cpSync(fleet.dir, pristine, { recursive: true });
  const started = performance.now();
  const calm = await fleet.start(['wave'], crashingAt(0)).done;
  const duration = performance.now() - started;
  expect(calm.code, calm.stdout + calm.stderr).toBe(0);
  const tree = fleet.git('rev-parse', 'main^{tree}');

  const reset = () => {
    rmSync(fleet.dir, { recursive: true });
    cpSync(pristine, fleet.dir, { recursive: true });
  };
  const check = async (label) => {
    expect((await fleet.json('status')).counts.running, label).toBe(0);
    const resumed = await fleet.assay('wave');
    expect(resumed.code, `${label}\n${resumed.stdout}${resumed.stderr}`).toBe(0);
    expect(fleet.git('rev-parse', 'main^{tree}'), label).toBe(tree);
    expect(fleet.landed().sort(), label).toEqual(['a', 'b', 'c', 'd']);
    expect((await fleet.events('task.landed')).map(({ commit }) => commit).sort(), label).toEqual(
      fleet.git('rev-list', `${fleet.first}..main`).split('\n').sort(),
    );
    for (const commit of fleet.git('rev-list', `${fleet.first}..main`).split('\n'))
      expect(fleet.git('notes', '--ref=assay', 'show', commit), label).toContain('payload');
    expect(fleet.git('status', '--porcelain'), label).toBe('');
    expect((await fleet.json('log', 'verify')).valid, label).toBe(true);
    expect(fleet.lanes(), label).toEqual([]);
    await until(() => fleet.processes().length === 0, `no process after ${label}`);
  };
  return { fleet, reset, check, duration, steps: Number(/steps: (\d+)/.exec(calm.stderr)[1]) };
}

test('a wave that is killed at a durable step ends as an undisturbed one does', LONG, async () => {
  const { fleet, reset, check, steps } = await scenario();
  const chosen = FULL
    ? Array.from({ length: steps }, (_, index) => index + 1)
    : fractions(6).map((part) => Math.ceil(part * steps));
  let killed = 0;
  for (const step of chosen) {
    reset();
    if ((await fleet.start(['wave'], crashingAt(step)).done).signal === 'SIGKILL') killed++;
    await check(`step ${step}`);
  }
  // Lanes race, so a run may have fewer steps than the one that was counted.
  expect(killed).toBeGreaterThan(chosen.length / 2);
  if (FULL) console.log(`killed at ${killed} of ${steps} steps`);
});

test('so does one that is killed at a random instant', LONG, async () => {
  const { fleet, reset, check, duration } = await scenario();
  const wanted = FULL ? 200 : 3;
  let killed = 0;
  for (const part of fractions(wanted * 20)) {
    reset();
    const wave = fleet.start(['wave']);
    await Promise.race([sleep(part * duration), wave.done]);
    wave.child.kill('SIGKILL');
    if ((await wave.done).signal !== 'SIGKILL') continue;
    await check(`${part} of the way through`);
    if (++killed === wanted) break;
  }
  expect(killed).toBe(wanted);
});

test.each(['SIGKILL', 'SIGINT'])(
  "after %s a lane's partial work is kept, is not judged and spends no attempt",
  async (signal) => {
    const fleet = await Fleet.cheap();
    await fleet.add({ t: { run: `echo half > half.txt; echo thinking; ${WAIT}`, attempts: 1 } });
    const wave = fleet.start(['wave']);
    await fleet.waiting('t');
    wave.child.kill(signal);
    expect(await wave.done).toMatchObject(signal === 'SIGINT' ? { code: 130 } : { signal });
    await until(() => fleet.processes().length === 0);

    expect((await fleet.ok('task', 'diff', 't')).stdout).toContain('+half');
    expect(await fleet.task('t')).toMatchObject({
      state: 'queued',
      attempts: [],
      unjudged: [{ ending: { kind: 'interrupted' } }],
    });
    const again = fleet.start(['wave']);
    await fleet.release('t', 2);
    expect((await again.done).code).toBe(0);
  },
);

test('a dead lane is recovered even after the user has dropped and pruned its base', async () => {
  const fleet = await Fleet.cheap();
  fleet.commit({ 'mistake.txt': 'oops' });
  await fleet.add({ t: `printf 'half\\0' > half.bin; ${WAIT}` });
  const wave = fleet.start(['wave']);
  await fleet.waiting('t');
  wave.child.kill('SIGKILL');
  await wave.done;
  fleet.git('reset', '-q', '--hard', 'HEAD~1');
  fleet.git('reflog', 'expire', '--expire=now', '--all');
  fleet.git('gc', '-q', '--prune=now');

  fleet.git('apply', join(fleet.folder('patch', { diff: (await fleet.ok('task', 'diff', 't')).stdout }), 'diff'));

  expect(fleet.read('half.bin')).toBe('half\0');
});
