import { EventEmitter, once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Guest } from '../../src/modules/run/guest.ts';
import { inTurn } from '../../src/util/in-turn.ts';

test.each([true, false])('jobs in turn give the same results with an idle core (%s)', async (isIdle) => {
  const context = { hasIdleCore: () => isIdle };
  const jobs = new EventEmitter();
  // With an idle core, neither can end unless both run at once.
  const first = async () => (isIdle ? once(jobs, 'second began').then(() => 'a') : 'a');
  const second = async () => {
    expect(jobs.emit('second began')).toBe(isIdle);
    return 'b';
  };
  expect(await inTurn(context, first, second, () => true)).toEqual(['a', 'b']);

  const quick = async () => 'a';
  let running = 0;
  const endless = async ({ signal }) => {
    running++;
    if (!signal.aborted) await once(signal, 'abort');
    await sleep(1);
    running--;
    throw signal.reason;
  };
  expect(await inTurn(context, quick, endless, () => false)).toEqual(['a', undefined]);
  const fail = () => Promise.reject(new Error('No sandbox.'));
  await expect(inTurn(context, fail, endless, () => true)).rejects.toThrow('No sandbox.');
  await expect(inTurn(context, quick, fail, () => true)).rejects.toThrow('No sandbox.');
  expect(running).toBe(0);
});

test("a call's time stands still until its last pause ends", async () => {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const guest = new Guest({ stdin, stdout, stderr, ended: new Promise(() => {}), keepAlive() {}, stop() {} });
  const answer = guest.ask('double', {}, 10);
  const [one, other] = [guest.pause(), guest.pause()];
  one();
  expect(await Promise.race([answer, sleep(100, 'waiting')])).toBe('waiting');
  other();
  expect(await answer).toMatchObject({ kind: 'silence', what: 'gave no answer in 10 ms' });
});
