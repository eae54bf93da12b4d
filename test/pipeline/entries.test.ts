// Each way in to a pipeline or a module checks what it is given.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { checkPipeline, liveModule, runPipeline } from '../../src/index.ts';
import { serve } from '../server/support.ts';
import { ASSAY, Rig } from '../support/rig.ts';
import { js, root, run } from './support.ts';

const READS = root('::CTX { $0xKEY: "ENV:TOKEN" }', js('A', 'return 1', { asserts: 'ASSERT $0xKEY == "made-up"' }));

test('"ENV:NAME" reads only a variable that the command, the library or the check gave', async () => {
  const rig = Rig.repo({ 'p.ae': READS, 'assay.toml': '[[check]]\nname = "flow"\npipeline = "p.ae"\n' });
  rig.env.TOKEN = 'made-up';
  const { error } = await rig.json('pipeline', 'run', 'p.ae', '--env', 'HOME');
  expect(error).toMatchObject({ code: 'secret-refused', hint: expect.stringContaining('--env TOKEN') });
  expect((await run(rig, READS, ['--env', 'TOKEN'])).status.A).toBe('COMPLETED');
  rig.git('switch', '-qc', 'work');
  rig.commit({ 'a.txt': '' });
  expect((await rig.assay('judge', '--json')).stdout).toContain('may not read the variable TOKEN');

  await rig.project();
  await expect(runPipeline(READS, { cwd: rig.dir })).rejects.toMatchObject({ code: 'secret-refused' });
  expect((await runPipeline(READS, { cwd: rig.dir, env: ['TOKEN'] })).log.ledger.$0xA).toBe(1);
});

test('the library refuses a misspelt option or a wrong type before anything runs', async () => {
  const rig = new Rig();
  await rig.project();
  const source = root(js('A', 'require("fs").writeFileSync("ran", ""); return 1', { safety: 'l4' }));
  const wrong = [
    ...['l0', 'pure', '4', Number.NaN, 5, 1.5, null].map((threshold) => ({ threshold })),
    ...[{ treshold: 0 }, { safety: 'l0' }, { verifyEffects: 'yes' }, { registry: true }, { env: 'TOKEN' }],
    ...[{ allowHosts: 'a.example' }, { allowHosts: ['*'] }, { timeoutSeconds: '5' }, { memoryMb: Number.NaN }],
    ...[{ maxParallel: 0 }, { repair: true }, { signal: {} }, { onNode: 1 }, { cwd: join(rig.dir, 'absent') }],
  ];
  const refusal = (word) => ({ code: 'usage', message: expect.stringContaining(word) });
  for (const entry of [runPipeline, checkPipeline]) {
    for (const options of wrong) {
      await expect(entry(source, { cwd: rig.dir, ...options })).rejects.toMatchObject(refusal(Object.keys(options)[0]));
    }
    await expect(entry(source, 0)).rejects.toMatchObject(refusal('options'));
    await expect(entry(Buffer.from(source))).rejects.toMatchObject(refusal('source'));
  }
  expect(existsSync(join(rig.dir, 'ran'))).toBe(false);

  const cwd = rig.dir;
  await expect(liveModule('m', { cdw: cwd }).call('op', 1)).rejects.toMatchObject(refusal('cdw'));
  await expect(liveModule(5, { cwd }).call('op', 1)).rejects.toMatchObject(refusal('name'));
  await expect(liveModule('m', { cwd }).call(undefined, 1)).rejects.toMatchObject(refusal('op'));
  await expect(liveModule('m', { cwd }).call('op', 1, { singal: 1 })).rejects.toMatchObject(refusal('singal'));
});

test('REST, MCP and the library take inputs, and the servers refuse an unknown key, a wrong type and a variable not given', async () => {
  const rig = Rig.repo();
  rig.env.TOKEN = 'made-up';
  const code = root(js('A', 'return 1'));
  const wrong = [{ code, safety: 'l0' }, { code, safety_level: 0 }, { code, verify_effects: 'yes' }, { code: READS }];
  wrong.push({ code, inputs: { N: 1 } }, { code, inputs: [] });
  const { call } = await serve(rig);
  for (const body of wrong) expect((await call('/execute', body)).status).toBe(400);
  expect((await call('/execute?safety_level=l0', { code })).status).toBe(400);

  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ASSAY, 'mcp'], cwd: rig.dir, env: rig.env }),
  );
  onTestFinished(() => client.close());
  for (const input of wrong)
    expect((await client.callTool({ name: 'aether_execute', arguments: input })).isError).toBe(true);
  for (const { name, inputSchema } of (await client.listTools()).tools)
    expect(inputSchema.additionalProperties, name).toBe(false);

  const request = { code: root('::CTX { $0xN: 1 }', js('A', 'return $0xN * 2')), inputs: { N: 21 } };
  const viaMcp = await client.callTool({ name: 'aether_execute', arguments: request });
  await rig.project();
  const viaLibrary = (resume) => runPipeline(request.code, { cwd: rig.dir, inputs: request.inputs, file: 'a', resume });
  const logs = [(await call('/execute', request)).body, JSON.parse(viaMcp.content[0].text), (await viaLibrary()).log];
  expect(logs.map(({ ledger }) => ledger.$0xA)).toEqual([42, 42, 42]);
  expect((await viaLibrary(true)).log.trace[0].resumed).toBe(true);
});
