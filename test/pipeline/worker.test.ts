import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { Worker } from '../../src/pipeline/guests/worker.ts';

test('a sandbox that fails under a call rejects that call, and its interpreter is not used again', async () => {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const ended = new Promise((_, reject) => stdin.once('data', () => reject(new Error('The container failed.'))));
  const worker = new Worker({ stdin, stdout, stderr, ended, stop() {} }, { seconds: 600, memoryMb: 100 });
  await expect(worker.call({}, '[]')).rejects.toThrow('The container failed.');
  expect(worker.reusable).toBe(false);
  await worker.stop();
});
