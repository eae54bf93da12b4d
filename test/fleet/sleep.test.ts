import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runningMs } from '../../src/util/timers.ts';
import { Fleet, WAIT } from '../support/fleet.ts';
import { until } from '../support/rig.ts';

const LIMIT_SECONDS = 4;

async function stopPastTheLimit({ child }) {
  child.kill('SIGSTOP');
  await sleep(LIMIT_SECONDS * 1000 + 200);
  child.kill('SIGCONT');
}

test('no limit of a lane or a check counts the time in which the wave was stopped', async () => {
  const minutes = LIMIT_SECONDS / 60;
  const [inLane, inCheck] = await Promise.all([
    Fleet.cheap({ more: `[limits]\nminutes = ${minutes}\nidle_minutes = ${minutes}` }),
    Fleet.create({
      check: `run = "test ! -e a || { sleep 0.5; sleep ${LIMIT_SECONDS + 0.3}; }"\ntimeout = ${LIMIT_SECONDS}`,
    }),
  ]);
  const lane = async () => {
    await inLane.add({ t: `touch half; ${WAIT}; sleep 0.3; touch whole` });
    const wave = inLane.start(['wave']);
    await inLane.waiting('t');
    await stopPastTheLimit(wave);
    await inLane.release('t');
    await wave.done;
    expect(inLane.git('diff', '--name-only', inLane.first, 'main')).toBe('half\nwhole');
  };
  const check = async () => {
    inCheck.git('switch', '-qc', 'topic');
    inCheck.commit({ a: '' });
    const judge = inCheck.start(['judge', '--json']);
    await until(() => inCheck.processes().some(isSleep));
    await stopPastTheLimit(judge);
    expect(JSON.parse((await judge.done).stdout)).toMatchObject({ verdict: 'admitted' });
  };
  await Promise.all([lane(), check()]);
});

function isSleep(pid) {
  try {
    return readFileSync(`/proc/${pid}/comm`, 'utf8') === 'sleep\n';
  } catch {
    return false;
  }
}

test('a busy event loop does not stop the clock', () => {
  const [started, cpu] = [runningMs(), process.cpuUsage()];
  while (process.cpuUsage(cpu).user < 500_000);
  expect(runningMs() - started).toBeGreaterThan(400);
});

test('work that a limit cut short lands only once a person approves it, and its receipt says so', async () => {
  const fleet = await Fleet.cheap({ more: '[limits]\nminutes = 0.04\nidle_minutes = 0.025' });
  await fleet.add({ idle: 'touch a; sleep 600', late: 'touch b; while :; do echo; sleep 0.1; done' });
  await fleet.assay('wave');
  const waiting = { state: 'needs-approval', codes: ['lane-cut-short'] };
  expect((await fleet.json('task', 'list')).tasks).toMatchObject([waiting, waiting]);

  await fleet.ok('task', 'approve', 'idle');
  expect((await fleet.json('receipt', 'verify', 'main')).predicate.approvals).toMatchObject([
    { code: 'lane-cut-short' },
  ]);
});
