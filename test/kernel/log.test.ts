import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/kernel/digest.ts';
import { anchorLog } from '../../src/kernel/log/checkpoints.ts';
import { verifyLog } from '../../src/kernel/log/verify.ts';
import { logKeyring } from '../../src/kernel/receipts/trust.ts';
import { Database } from '../../src/util/database.ts';
import { Fleet } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';

const tamper = (rig, sql) => {
  const database = new Database(join(rig.dir, '.git/assay/log.db'), 1000);
  database.exec(`DROP TRIGGER log_keeps_lines; DROP TRIGGER log_keeps_rows; ${sql}`);
  database.close();
};

test('any one edit, removal, swap or cut of an export is found', async () => {
  const project = await Rig.repo().project();
  for (let count = 1; count <= 9; count++) {
    project.log.append({ type: 'log.note', text: `note ${count} é\n` });
    if (count % 3 === 0) await anchorLog(project);
  }
  const lines = [...project.log.lines()];
  const expectations = { keyring: await logKeyring(project), anchor: lines.at(-1), endsWithCheckpoint: true };
  expect(verifyLog(lines, expectations)).toMatchObject({ valid: true, signedTo: 12 });
  expect(JSON.parse(lines[1]).prev).toBe(sha256(lines[0]));

  const index = fc.nat(lines.length - 1);
  const edited = (at) =>
    fc.tuple(at, fc.nat(), fc.constantFrom(...'0aZ" ,=')).map(([line, offset, char]) => {
      const place = offset % lines[line].length;
      return lines.with(line, lines[line].slice(0, place) + char + lines[line].slice(place + 1));
    });
  const removed = index.map((at) => lines.toSpliced(at, 1));
  const swapped = fc.tuple(index, index).map(([a, b]) => lines.with(a, lines[b]).with(b, lines[a]));
  const isFound = (given) => (changed) => changed.join() === lines.join() || !verifyLog(changed, given).valid;
  fc.assert(
    fc.property(
      fc.oneof(
        edited(index),
        removed,
        swapped,
        index.map((at) => lines.slice(0, at)),
      ),
      isFound(expectations),
    ),
    { seed: 1, numRuns: 400 },
  );
  // The last line has nothing after it, so away from git only its signature protects it.
  fc.assert(fc.property(edited(fc.constant(lines.length - 1)), isFound({ ...expectations, anchor: undefined })), {
    seed: 2,
    numRuns: 400,
  });
});

test('each export extends the one before, and verifies as Windows would save it', async () => {
  const rig = Rig.repo();
  await rig.ok('log', 'note', 'first');
  const before = (await rig.ok('log', 'export')).stdout;
  expect((await rig.ok('log', 'export')).stdout).toBe(before);
  await rig.ok('log', 'note', '--ruling', 'second');
  const after = (await rig.ok('log', 'export')).stdout;
  expect(after.startsWith(before)).toBe(true);
  expect(after).toContain('"type":"log.ruling","text":"second","by":"Test <test@example.invalid>"');

  rig.write({ 'after.jsonl': `\uFEFF${after.replaceAll('\n', '\r\n')}`, 'before.jsonl': before });
  await rig.ok('log', 'verify', 'after.jsonl');
  expect(await rig.assay('log', 'verify', 'before.jsonl')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('its tail is missing'),
  });
  await rig.ok('log', 'verify', 'before.jsonl', '--older');
});

test.each([
  ['cut short', 'DELETE FROM log WHERE seq > 2'],
  ['emptied', 'DELETE FROM log'],
  ['edited', "UPDATE log SET line = replace(line, 'second', 'other')"],
])('a database that was %s does not verify', async (_, sql) => {
  const rig = Rig.repo();
  for (const text of ['first', 'second']) await rig.ok('log', 'note', text);
  await rig.ok('log', 'verify');
  tamper(rig, sql);
  expect(await rig.assay('log', 'verify')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Invalid at line'),
  });
});

test('a new checkpoint does not cover up a cut', async () => {
  const rig = Rig.repo();
  for (const text of ['first', 'second']) await rig.ok('log', 'note', text);
  tamper(rig, 'DELETE FROM log WHERE seq > 2');
  expect(await rig.assay('log', 'export')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cut short or rewritten'),
  });
});

test('nor does it cover up a log that was begun again, until a person says so', async () => {
  const rig = Rig.repo();
  await rig.ok('log', 'note', 'first');
  tamper(rig, 'DELETE FROM log');
  const { error } = await rig.json('log', 'note', 'second');
  expect(error.code).toBe('log-altered');
  expect((await rig.assay('log', 'verify')).code).toBe(1);

  rig.git(...error.hint.split('run: git ')[1].split(' '));
  await rig.ok('log', 'export');
});

test('state is rebuilt from the log alone', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ a: 'echo a > a.txt', b: { run: ':', attempts: 1 } });
  await fleet.assay('wave');
  const before = await fleet.json('task', 'list');
  tamper(fleet, 'DELETE FROM tasks');
  await fleet.ok('log', 'rebuild');
  expect(await fleet.json('task', 'list')).toEqual(before);
  expect(before.tasks.map(({ state }) => state)).toEqual(['landed', 'failed']);
});

test('commands that meet on a new log make one chain', async () => {
  const rig = Rig.repo();
  await Promise.all(Array.from({ length: 6 }, (_, index) => rig.ok('task', 'add', `task ${index}`)));
  expect((await rig.json('task', 'list')).tasks.map(({ id }) => id)).toEqual(['t1', 't2', 't3', 't4', 't5', 't6']);
  expect((await rig.json('log', 'verify')).head.seq).toBe(6);
});

test('a log from a newer version is refused by name', async () => {
  const rig = Rig.repo();
  await rig.ok('log', 'note', 'first');
  tamper(rig, 'PRAGMA user_version = 99');
  expect(await rig.assay('status')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('written by a newer Assay'),
  });
});
