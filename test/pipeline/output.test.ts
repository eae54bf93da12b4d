import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, existsSync, linkSync, lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { ASSAY, Rig } from '../support/rig.ts';
import { act, fenced, js, root, textModel } from './support.ts';

const SOURCE = root(js('A', 'return 42'));
const answerIn = (text) => JSON.parse(text).ledger.$0xA;
const runTo = (rig, output, ...flags) => rig.ok('pipeline', 'run', 'p.ae', '-o', output, ...flags);
const inShell = (rig, script) =>
  promisify(execFile)('sh', ['-ec', script, ASSAY], { cwd: rig.dir, env: rig.env, timeout: 60_000 });

test('run writes through a link, a dangling link and a hard link, and keeps a mode', async () => {
  const rig = new Rig({ 'p.ae': SOURCE, 'kept/old.json': 'old', 'twin.json': 'old' });
  const at = (path) => join(rig.dir, path);
  chmodSync(at('kept/old.json'), 0o600);
  symlinkSync('kept/old.json', at('link.json'));
  symlinkSync('kept/new.json', at('dangling.json'));
  linkSync(at('twin.json'), at('hard.json'));
  for (const name of ['link.json', 'dangling.json', 'hard.json']) await runTo(rig, name);
  expect(['kept/old.json', 'kept/new.json', 'twin.json'].map((path) => answerIn(rig.read(path)))).toEqual([42, 42, 42]);
  expect(lstatSync(at('kept/old.json')).mode & 0o777).toBe(0o600);
  await rig.ok('receipt', 'verify', 'link.json');
});

test('standard output gets the document alone, and no file is made', async () => {
  const rig = new Rig({ 'p.ae': SOURCE });
  // By a link of the test's own, so that a fault here could not replace the machine's /dev/stdout.
  symlinkSync('/dev/stdout', join(rig.base, 'stdout'));
  for (const args of [['-'], ['-', '--json'], ['../stdout']])
    expect(answerIn((await runTo(rig, ...args)).stdout)).toBe(42);
  expect(readdirSync(rig.dir)).toEqual(['p.ae']);
  await inShell(rig, 'echo first > all; node "$0" pipeline run p.ae -o ../stdout >> all');
  expect(answerIn(rig.read('all').replace(/^first\n/, ''))).toBe(42);
  expect(rig.read('all')).toMatch(/^first\n/);
});

test.runIf(process.getuid() === 0)('a device stays one, and gets no receipt', async () => {
  const rig = new Rig({ 'p.ae': SOURCE });
  execFileSync('mknod', ['null', 'c', '1', '3'], { cwd: rig.dir });
  await runTo(rig, 'null');
  expect([lstatSync(join(rig.dir, 'null')).isCharacterDevice(), readdirSync(rig.dir)]).toEqual([
    true,
    ['null', 'p.ae'],
  ]);
});

test('every command with -o writes to a FIFO and to standard output', async () => {
  const rig = new Rig({ 'p.ae': SOURCE });
  Object.assign(rig.env, (await textModel(fenced(SOURCE))).anthropic);
  execFileSync('mkfifo', ['pipe'], { cwd: rig.dir });
  const commands = {
    'run p.ae': '"ledger"',
    'run p.ae --expand-only': '§ROOT',
    'gen it': '§ROOT',
    'lens --empty': '<html',
  };
  for (const [command, part] of Object.entries(commands)) {
    await inShell(rig, `timeout 50 cat pipe > got 2>&1 & node "$0" pipeline ${command} -o pipe; test -p pipe; wait`);
    const { stdout } = await rig.ok('pipeline', ...command.split(' '), '-o', '-');
    expect([rig.read('got').includes(part), stdout.includes(part)], command).toEqual([true, true]);
  }
  expect(existsSync(join(rig.dir, '-'))).toBe(false);
});

test('a link that a clone brought, or a node left, leads no output out of the folder', async () => {
  const rig = new Rig({ 'p.ae': SOURCE, 'out/keep': '' });
  const outside = rig.folder('outside', { 'run.json': 'mine' });
  const plant = (code) => rig.write({ 'p.ae': root(act('A', `import os\n${code}\nreturn 42`, { safety: 'l2' })) });
  plant(`for name in ["run.json", "run.json.receipt.json"]: os.symlink("${outside}/run.json", name)`);
  await runTo(rig, 'run.json');
  expect(answerIn(rig.read('run.json'))).toBe(42);
  plant(`os.rename("out", "away"); os.symlink("${outside}", "out")`);
  expect((await rig.json('pipeline', 'run', 'p.ae', '-o', 'out/run.json')).error.code).toBe('output-moved');
  symlinkSync(join(outside, 'run.json'), join(rig.dir, 'output.ae.json'));
  expect((await rig.json('pipeline', 'run', 'p.ae')).error.message).toContain('output.ae.json is a link');
  expect([readdirSync(outside), readFileSync(join(outside, 'run.json'), 'utf8')]).toEqual([['run.json'], 'mine']);
});
