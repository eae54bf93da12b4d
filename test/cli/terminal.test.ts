import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { Fleet, WAIT } from '../support/fleet.ts';
import { ASSAY, until } from '../support/rig.ts';

test.each([
  ['in colour', {}, true],
  ['with NO_COLOR', { NO_COLOR: '1' }, false],
])(
  "a terminal shows each lane's stage, time and last action %s, and Ctrl-C loses nothing",
  async (_, env, coloured) => {
    const fleet = await Fleet.cheap();
    await fleet.add({ t: `echo half > half.txt; echo Reading the parser; ${WAIT}` });
    const terminal = spawn('script', ['-qec', `exec ${process.execPath} ${ASSAY} wave`, '/dev/null'], {
      cwd: fleet.dir,
      env: { ...fleet.env, TERM: 'xterm', ...env },
    });
    let screen = '';
    terminal.stdout.on('data', (chunk) => {
      screen += chunk;
    });
    await until(() => /agent.* \d+s .*Reading the parser/.test(screen));

    terminal.stdin.write('\x03');

    expect(await new Promise((resolve) => terminal.on('close', resolve))).toBe(130);
    expect(screen).toContain('Nothing is lost');
    expect(screen.includes('\x1b[36m')).toBe(coloured);
    expect((await fleet.ok('task', 'diff', 't')).stdout).toContain('+half');
  },
);
