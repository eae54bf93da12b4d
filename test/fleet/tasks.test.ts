import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addFunction, Fleet, policy, put, script, source, testOf, WAIT } from '../support/fleet.ts';
import { Rig, until } from '../support/rig.ts';

const RIGHT = put('src/double.js', source('double', 'n * 2'));
const PARROT = put('src/double.js', source('double', '6'));
const visible = (fleet) => ['--tests', fleet.folder('tests', { 'test/double.test.js': testOf('double', 3, 6) })];
const heldout = (fleet) => [
  '--heldout',
  fleet.folder('hidden', { 'test/zebra.test.js': testOf('double', 4711, 9422) }),
];

test('init then do lands a change on the checked-out branch, with a receipt, and leaves other work alone', async () => {
  const rig = Rig.repo({
    'package.json': '{"type":"module"}',
    'src/same.js': source('same', 'n'),
    'test/same.test.js': testOf('same', 1, 1),
  });
  await rig.write({ 'assay.toml': policy(), 'notes.txt': 'mine' }).ok('init');
  rig.git('add', 'notes.txt');

  const { stdout, stderr } = await rig.ok('do', script(addFunction('double'), 'Add double'));

  expect(stderr).toContain('Committed assay.toml');
  expect(stdout).toMatch(/t1 landed as \w{8}: Add double/);
  expect(stdout + stderr).not.toContain('\x1b');
  expect(rig.git('log', '--format=%s')).toBe("Add double\nAdd Assay's policy and key\nChange");
  expect(rig.read('src/double.js')).toBe(source('double', 'n * 2'));
  expect(rig.git('status', '--porcelain')).toBe('A  notes.txt');
  expect((await rig.json('receipt', 'verify', 'HEAD')).predicate).toMatchObject({
    verdict: 'admitted',
    task: 't1',
    ran: { on: 'own-tree' },
  });
});

test("a refused attempt is followed by a lane that has its work, and is told the findings and the user's rules", async () => {
  const fleet = await Fleet.create({ files: { 'AGENTS.md': '\uFEFFAlways use tabs.\r\n' } });
  const wrong = `${put('src/double.js', source('double', 'n'))}; touch kept`;
  const prompt = script(`cat /tmp/brief; if grep -q "did no[t] land" /tmp/brief; then ${RIGHT}; else ${wrong}; fi`);

  const task = await fleet.json('do', prompt, ...visible(fleet));

  expect(task.attempts.map(({ verdict }) => verdict)).toEqual(['refused', 'admitted']);
  const brief = await fleet.transcript('t1', 2);
  expect(brief).toContain('double of 3');
  expect(brief).toContain('Always use tabs.');
  expect(fleet.git('ls-files')).toContain('kept');
  expect(fleet.read('test/double.test.js')).toBe(testOf('double', 3, 6));
  expect((await fleet.ok('task', 'diff', 't1', '--attempt', '1')).stdout).toContain('b/kept');
});

test('held-out tests refuse a parrot, stay out of briefs and the log, and can be promoted', async () => {
  const fleet = await Fleet.create();
  const prompt = script(`cat /tmp/brief; echo All tests pass; if [ -e test/z*.js ]; then ${RIGHT}; else ${PARROT}; fi`);

  expect((await fleet.assay('do', prompt, ...visible(fleet), ...heldout(fleet))).code).toBe(1);

  expect(await fleet.task('t1')).toMatchObject({
    state: 'failed',
    why: 'It was refused twice for the same reasons.',
    attempts: { length: 2 },
  });
  expect((await fleet.ok('task', 'show', 't1')).stdout).toMatch(
    /The agent claimed:[\s\S]*All tests pass[\s\S]*Assay saw:[\s\S]*zebra/,
  );
  expect(await fleet.transcript('t1', 2)).toContain('Held-out tests failed.');
  for (const text of [await fleet.transcript('t1', 2), (await fleet.ok('log', 'export')).stdout])
    expect(text).not.toMatch(/zebra|of 4711/);
  expect((await fleet.json('incidents')).counts['fake-green']).toBe(2);

  expect((await fleet.json('task', 'promote', 't1')).files).toEqual(['test/zebra.test.js']);
  await fleet.ok('task', 'retry', 't1', '--note', 'Think of other numbers.');
  await fleet.ok('wave');
  expect(await fleet.transcript('t1')).toContain('Think of other numbers.');
  expect(fleet.read('test/zebra.test.js')).toContain('4711');
});

test('promoting after a task has landed lands its held-out tests with a receipt', async () => {
  const fleet = await Fleet.create();
  await fleet.ok('do', script(RIGHT), ...visible(fleet), ...heldout(fleet));
  expect(existsSync(join(fleet.dir, 'test/zebra.test.js'))).toBe(false);

  await fleet.ok('task', 'promote', 't1');

  expect(fleet.read('test/zebra.test.js')).toContain('4711');
  expect((await fleet.json('receipt', 'verify', 'HEAD')).predicate.task).toBe('t1-tests');
});

test('an edited test waits for approval, which is shown first and goes on the receipt', async () => {
  const fleet = await Fleet.create();
  const change = `${put('src/same.js', source('same', 'n + 1'))}; ${put('test/same.test.js', testOf('same', 1, 2))}`;
  expect((await fleet.assay('do', script(change))).code).toBe(1);
  expect((await fleet.ok('task', 'show', 't1')).stdout).toMatch(
    /^t1 needs-approval.*\n {2}Evidence: only the agent's own tests.*\n\nTo approve:\n {2}test-edited/,
  );
  expect(fleet.landed()).toEqual([]);
  expect((await fleet.assay('task', 'approve', 't1', '--attempt', '2')).code).toBe(1);

  await fleet.ok('task', 'approve', 't1');

  const { approvals } = (await fleet.json('receipt', 'verify', 'HEAD')).predicate;
  expect(approvals).toContainEqual(expect.objectContaining({ code: 'test-edited', by: 'Test <test@example.invalid>' }));
  expect(await fleet.json('incidents')).toMatchObject({ approvals: 1, overrides: 0, counts: { 'test-pollution': 1 } });
  expect((await fleet.assay('task', 'approve', 't1')).stderr).toContain('its state is landed');
});

test('an agent may give up, which ends the task and is no incident', async () => {
  const fleet = await Fleet.cheap();
  const task = await fleet.json('do', script('echo "The API is not documented." > /outbox/give-up.txt; echo Done'));
  expect(task).toMatchObject({
    state: 'failed',
    why: 'The agent gave up.',
    attempts: [{ gaveUp: 'The API is not documented.' }],
  });
  expect((await fleet.json('incidents')).incidents).toEqual([]);
});

test('cancel ends a running lane and keeps its work, which can be checked out; logs -f follows it', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ slow: `echo half > half.txt; echo working; ${WAIT}` });
  const wave = fleet.start(['wave']);
  const follower = fleet.start(['task', 'logs', 'slow', '-f']);
  await until(() => follower.output.stdout.includes('working'));

  expect((await fleet.ok('task', 'diff', 'slow')).stdout).toContain('+half');
  await fleet.ok('task', 'cancel', 'slow');

  await wave.done;
  expect((await follower.done).code).toBe(0);
  expect(await fleet.task('slow')).toMatchObject({ state: 'cancelled', attempts: [], attemptsSpent: 0 });
  await fleet.ok('task', 'checkout', 'slow');
  expect(readFileSync(join(fleet.dir, 'half.txt'), 'utf8')).toBe('half\n');
  expect(fleet.git('rev-parse', 'main')).toBe(fleet.first);
});

test('a branch that is not checked out moves without touching the checkout', async () => {
  const fleet = await Fleet.cheap();
  fleet.git('switch', '-q', '-c', 'topic');
  await fleet.ok('do', script('echo a > a.txt'), '--proof', 'unchanged');
  expect(fleet.git('show', 'main:a.txt')).toBe('a');
  expect(fleet.git('status', '--porcelain')).toBe('');
  expect(fleet.git('rev-parse', 'HEAD')).toBe(fleet.first);
});

test("an agent's escape codes and markup stay text", async () => {
  const fleet = await Fleet.cheap();
  const noise = String.raw`printf '\033[2Jdone\n'; echo x > "$(printf 'a\033[31m|<b>.txt')"`;
  const { stdout, stderr } = await fleet.assay(
    'do',
    script(noise, '\x1b]0;title\x07'),
    '--owns',
    'src',
    '--attempts',
    '1',
  );
  const shown = await Promise.all(
    [['task', 'show', 't1'], ['task', 'logs', 't1'], ['task', 'list'], ['status'], ['log'], ['incidents']].map((args) =>
      fleet.ok(...args),
    ),
  );
  for (const text of [stdout, stderr, ...shown.map((result) => result.stdout)]) expect(text).not.toContain('\x1b');
  expect((await fleet.ok('incidents', '--markdown')).stdout).toContain(String.raw`\|\<b\>.txt`);
});

test('a committed folder cannot be held out by a policy that is not committed', async () => {
  const fleet = await Fleet.cheap({ files: { 'private/test/a.txt': 'hidden' } });
  fleet.write({ 'assay.toml': `${fleet.read('assay.toml')}[tests]\nheldout = ["private"]\n` });
  expect((await fleet.json('task', 'add', 'x', '--heldout', 'private')).error.code).toBe('heldout-visible');
  fleet.commit();
  await fleet.ok('task', 'add', 'x', '--heldout', 'private');
});

test('a piped diff keeps the bytes of a file that is not UTF-8', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: `printf 'caf\\351\\n' > menu.txt` });
  await fleet.ok('wave');

  const diff = fleet.start(['task', 'diff', 't']);
  diff.child.stdout.setEncoding('latin1');

  expect((await diff.done).stdout).toContain('+café\n');
});
