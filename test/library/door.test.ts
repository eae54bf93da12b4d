import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { AssayError, openAssay } from '../../src/index.ts';
import { blocksIn } from '../support/docs.ts';
import { addFunction, Fleet, policy, script, WAIT } from '../support/fleet.ts';
import { ROOT } from '../support/rig.ts';

/** Runs a program that has the built package installed. It must exit by itself. */
async function runProgram(fleet, source, env = {}) {
  const folder = fleet.folder('program', { 'main.mjs': source });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/assay-kernel'));
  const options = { cwd: fleet.dir, env: { ...fleet.env, ...env } };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [join(folder, 'main.mjs')], options);
  expect(stderr).toBe('');
  return stdout;
}

const quick = (line, id) => JSON.stringify({ id, prompt: script(line, id), proof: 'unchanged' });

test("the manual's example lands a task and verifies its receipt, and changes nothing process-wide", async () => {
  const agent = JSON.stringify(['sh', '-c', addFunction('parse')]);
  const toml = policy().replace(/^command = .*/m, () => `command = ${agent}`);
  const fleet = await Fleet.create({ files: { 'assay.toml': toml } });
  fleet.folder('program', { 'example.mjs': blocksIn('docs/library.md', 'js')[0] });
  const output = await runProgram(
    fleet,
    `import { createHook } from 'node:async_hooks';
    import { once } from 'node:events';
    import { createServer } from 'node:http';
    import { cachedDataVersionTag } from 'node:v8';

    let asked = 0;
    const model = createServer((_, reply) => { asked++; reply.writeHead(400, { connection: 'close' }).end('{}'); });
    await once(model.listen(0, '127.0.0.1'), 'listening');
    process.env.ANTHROPIC_BASE_URL = 'http://127.0.0.1:' + model.address().port;
    // Node makes globals and listeners of its own when these are first used.
    await fetch(process.env.ANTHROPIC_BASE_URL);
    process.stdout, process.stderr;

    const timers = [];
    const isAssays = (stack) => stack.includes('/dist/bundle/') && !stack.includes('undici');
    createHook({ init: (_, type, __, timer) => type === 'Timeout' && isAssays(new Error().stack) && timers.push(timer) }).enable();
    const state = () => ({
      flags: cachedDataVersionTag(),
      globals: Reflect.ownKeys(globalThis).map(String),
      listeners: process.eventNames().map((name) => String(name) + process.listenerCount(name)),
      timers: timers.filter((timer) => !timer._destroyed).length,
      rest: [process.env, process.cwd(), process.umask(), process.exitCode, Error.stackTraceLimit].map((one) => JSON.stringify(one)),
    });
    const before = state();
    await import('./example.mjs');
    process.env.ANTHROPIC_API_KEY = 'made-up';
    const { runPipeline } = await import('assay-kernel');
    await runPipeline('@pipeline $0xN: Int = @std.math.sum() { return 1 } | ASSERT $0xN == 2 OR RETRY @end').catch(() => {});
    delete process.env.ANTHROPIC_API_KEY;
    // An observer of secretlint's would try to measure this, and throw.
    performance.mark('mine::end');
    model.close();
    console.log(JSON.stringify({ before, after: state(), asked, timers: timers.length }));`,
  );
  const [line, json] = output.trim().split('\n');
  expect(line).toBe('t1 landed admitted');
  const { before, after, asked, timers } = JSON.parse(json);
  expect(after).toEqual(before);
  expect(asked).toBeGreaterThan(1);
  expect(timers).toBeGreaterThan(0);
});

test('two projects work side by side, closing one stops it alone, and the data is that of --json', async () => {
  const [one, other] = await Promise.all([Fleet.cheap(), Fleet.cheap()]);
  const output = await runProgram(
    one,
    `import { openAssay } from 'assay-kernel';
    const [one, other] = [await openAssay(), await openAssay(${JSON.stringify(other.dir)})];
    await one.tasks.add(${quick('echo 1 > one.txt', 'a')});
    await other.tasks.add(${quick(WAIT, 'a')});
    let working;
    const started = new Promise((resolve) => { working = resolve; });
    const stopped = other.waves.run({ watch: true, onProgress: ({ step }) => step === 'agent' && working() });
    await started;
    const landed = one.waves.run();
    await other.close();
    const seen = { stopped: await stopped, landed: await landed, late: await other.tasks.list().catch((error) => error.message) };
    const same = {
      'task list': await one.tasks.list(),
      'task show a': await one.tasks.show('a'),
      'task diff a': await one.tasks.diff('a'),
      'receipt show main': await one.receipts.show('main'),
      'log verify': await one.events.verify(),
      incidents: await one.tasks.incidents(),
    };
    const { head, events } = await one.events.list({ after: 1, to: 3 });
    await one.close();
    console.log(JSON.stringify({ ...seen, same, head, lines: events.map(({ seq }) => seq) }));`,
  );
  const { stopped, landed, late, same, head, lines } = JSON.parse(output);
  expect(stopped).toMatchObject({ stop: { cause: 'interrupted' }, tasks: [{ state: 'queued', attemptsSpent: 0 }] });
  expect(landed).toMatchObject({ stop: null, tasks: [{ id: 'a', state: 'landed' }] });
  expect([one.landed(), other.landed(), one.lanes()]).toEqual([['a'], [], []]);
  expect(late).toBe('tasks.list was called after close.');
  expect([head, lines]).toEqual([same['log verify'].head.seq, [2, 3]]);
  for (const [command, data] of Object.entries(same))
    expect(await one.json(...command.split(' ')), command).toEqual({ format: 1, ...data });
});

test('arguments are checked, paths start at the opened folder, and trust holds for one object', async () => {
  const fleet = await Fleet.cheap();
  fleet.acceptsOwnPolicy = false;
  fleet.commit({ 'assay.toml': policy({ check: 'run = "true"', more: 'env = ["MADE_UP_TOKEN"]' }) });
  fleet.folder('given', { 'test/a.test.js': '' });
  await fleet.project();
  const [assay, trusting] = [await openAssay(fleet.dir), await openAssay(fleet.dir, { trust: true })];
  onTestFinished(() => Promise.all([assay.close(), trusting.close()]));

  for (const [call, words] of [
    [() => openAssay(join(fleet.dir, 'nowhere')), 'dir must name a folder that exists'],
    [() => openAssay(fleet.dir, { trusted: true }), 'unknown key "trusted"'],
    [() => assay.tasks.add({ prompt: 'x', heldOut: '../given' }), /unknown key "heldOut".*heldout/],
    [() => assay.tasks.add({ prompt: 'x', owns: 'src' }), 'task.owns must be a list'],
    [() => assay.tasks.add({ prompt: 'x', proof: 'none' }), 'must be one of: red-green, unchanged'],
    [() => assay.tasks.show(), 'id is missing'],
    [() => assay.tasks.list({}, 'landed'), 'too many arguments'],
    [() => assay.waves.run({ lanes: '2' }), 'options.lanes must be a number'],
    [() => assay.waves.run({ extensions: {} }), 'unknown key "extensions"'],
    [() => assay.judge.commit('HEAD', { signal: true }), 'must be an AbortSignal'],
  ]) {
    const error = await call().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(AssayError);
    expect(error.code).toBe('usage');
    expect(`${error.message} ${error.hint}`).toMatch(words);
  }
  expect(await assay.tasks.list()).toEqual({ tasks: [] });
  expect(Object.keys(assay)).toEqual(['tasks', 'waves', 'judge', 'receipts', 'events', 'close']);

  expect(await trusting.waves.run()).toEqual({ tasks: [], stop: null, unjudged: [] });
  await expect(assay.waves.run()).rejects.toMatchObject({ code: 'untrusted' });
  const { id } = await assay.tasks.add({ prompt: 'x', heldout: '../given' });
  expect(await assay.tasks.show(id)).toMatchObject({ hasHeldout: true });
  await expect(assay.receipts.verify('HEAD')).rejects.toMatchObject({ code: 'no-receipt' });
});
