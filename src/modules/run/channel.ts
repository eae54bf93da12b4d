import { execFileSync } from 'node:child_process';
import { constants, mkdirSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { AssayError } from '../../util/errors.ts';

const MAX_REQUEST_LENGTH = 64 * 2 ** 20;

/**
 * Named pipes in a new folder, through which any process of a sandbox can ask and wait: a test's too, whose standard
 * streams are its runner's. A process reads the line in `turn`, writes to `ask`, reads `answer`, and puts the line back.
 * Returns a function that closes them. `reply` must not reject.
 */
export function openChannel(folder: string, reply: (request: string) => Promise<string>): () => void {
  if (process.platform !== 'linux') {
    throw new AssayError('no-toolchain', 'A module can call another only where Assay runs on Linux.');
  }
  mkdirSync(folder);
  execFileSync('mkfifo', ['-m', '666', 'turn', 'ask', 'answer'], { cwd: folder, env: { LC_ALL: 'C' } });
  const open = (name: string, readable = false) => {
    const fd = openSync(join(folder, name), constants.O_RDWR | constants.O_NONBLOCK);
    return new Socket({ fd, readable }).on('error', () => {}).unref();
  };
  const [turn, ask, answer] = [open('turn'), open('ask', true), open('answer')];
  turn.write('\n');
  let request = '';
  ask.setEncoding('utf8').on('data', async (text: string) => {
    if (request.length <= MAX_REQUEST_LENGTH) request += text;
    if (!text.endsWith('\n')) return;
    // Nothing more is read until the answer has been taken, so a sandbox cannot fill this process's memory.
    ask.pause();
    const line = await reply(request);
    request = '';
    answer.write(`${line}\n`, () => ask.resume());
  });
  return () => {
    for (const pipe of [turn, ask, answer]) pipe.destroy();
  };
}
