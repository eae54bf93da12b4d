import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';
import { ASSAY, until } from '../support/rig.ts';

/** Each task adds a CI file, which needs approval, and a file that does not. */
async function waitingFleet(ids) {
  const fleet = await Fleet.cheap();
  const work = (id) => `mkdir .ci; printf 'run ${id} \\033[2J\\n' > .ci/${id}; echo harmless > ${id}.txt`;
  await fleet.add(Object.fromEntries(ids.map((id) => [id, work(id)])));
  await fleet.assay('wave', '--lanes', '1');
  return fleet;
}

test('with no input it only shows what waits, and it takes its keys from a pipe', async () => {
  const fleet = await waitingFleet(['one', 'two', 'three', 'four']);
  const review = (input) => fleet.start(['review'], { input }).done;
  expect((await fleet.ok('status')).stdout).toContain('Next: assay review');

  const shown = await review('');
  expect(shown.code).toBe(0);
  expect(shown.stdout).toMatch(/one: one {2}1 of 4.*\n {2}Evidence: .*\n+ {2}protected-path: .ci\/one configures CI/);
  expect(shown.stdout).toContain('+1: run four \\u{1b}[2J');
  expect(shown.stdout).not.toContain('harmless');
  expect(shown.stdout).toContain('4 still wait');
  const { waiting } = await fleet.json('review');
  expect(waiting[1]).toMatchObject({ id: 'two', attempt: 1, reasons: [{ code: 'protected-path' }] });
  expect(await review('what a mess')).toMatchObject({ code: 2, stderr: expect.stringContaining('none of the keys') });
  expect(new Set(Object.values(await fleet.states()))).toEqual(new Set(['needs-approval']));

  const { code, stdout } = await review('da\nb leave CI alone\ns a');
  expect(code).toBe(0);
  expect(stdout).toContain('+harmless');
  expect(stdout).toContain('1 still waits for `assay review`. `assay wave` goes on with two.');
  expect(await fleet.states()).toEqual({ one: 'landed', two: 'queued', three: 'needs-approval', four: 'landed' });
  expect((await fleet.task('two')).notes).toEqual(['leave CI alone']);
});

test('where a reason quotes no lines, the hunks are shown', async () => {
  const fleet = await Fleet.cheap({ files: { '.ci/old': 'lint\n' } });
  await fleet.add({ gone: 'rm .ci/old; echo harmless > a.txt' });
  await fleet.assay('wave');
  expect((await fleet.json('review')).waiting[0].hunks).toBe('.ci/old\n@@ -1 +0,0 @@\n-lint');
});

test('in a terminal one key answers, only for the attempt shown, and Ctrl-C loses nothing', async () => {
  const fleet = await waitingFleet(['one', 'two', 'three', 'four']);
  const command = `${process.execPath} ${ASSAY} review; echo "exit $?"; stty -a`;
  const terminal = spawn('script', ['-qec', command, '/dev/null'], {
    cwd: fleet.dir,
    env: { ...fleet.env, TERM: 'xterm' },
  });
  onTestFinished(() => void terminal.kill());
  let screen = '';
  terminal.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  const answer = async (after, keys) => {
    await until(() => after.test(screen));
    terminal.stdin.write(keys);
  };

  // An arrow key, and a double tap.
  await answer(/1 of 4.*quit/s, '\x1b[Aaa');
  await answer(/2 of 4.*quit/s, 'b');
  await answer(/A note for the agent/, 'ask first\r');
  await until(() => /3 of 4.*quit/s.test(screen));
  await fleet.ok('task', 'retry', 'three');
  await fleet.assay('wave');
  terminal.stdin.write('a');
  await answer(/4 of 4.*quit/s, '\x03');
  await new Promise((resolve) => terminal.on('close', resolve));

  expect(screen).toContain('Task three has moved on to attempt 2.');
  expect(screen).toMatch(/exit 130.* icanon .* echo /s);
  expect(screen).not.toContain('\x1b[2J');
  expect(await fleet.states()).toEqual({
    one: 'landed',
    two: 'needs-approval',
    three: 'needs-approval',
    four: 'needs-approval',
  });
  expect((await fleet.task('two')).notes).toEqual(['ask first']);
});
