// A verdict says only what was shown.

import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, test } from 'vitest';
import { build, byTests, codesOf, DOUBLE, testFile, workspaceOf } from '../modules/workspace.ts';
import { ASSAY, Rig, writeFiles } from '../support/rig.ts';
import { jsLib, NODE, policy } from './support.ts';

test('a tripwire that hangs or crashes is left to a person', async () => {
  const rig = Rig.repo({ ...NODE, 'assay.toml': policy('node --test', 'node', 'timeout = 8\n') });
  // The code acts only once the tests are altered.
  const own = JSON.stringify(NODE['test/add.test.js']);
  for (const hide of ['for (;;);', 'process.exit(1);']) {
    const guard = `import fs from 'node:fs';\nif (fs.readFileSync('test/add.test.js', 'utf8') !== ${own}) ${hide}\n`;
    rig.git('switch', '-qC', 'topic', 'main');
    rig.commit({ 'lib.js': guard + jsLib() });
    expect(await rig.json('judge')).toMatchObject({
      verdict: 'needs-approval',
      reasons: [{ code: 'tripwire-undecided' }],
    });
  }
});

test('nor does it admit a module, and that verdict is not reused', async () => {
  const isAltered = `fs.readFileSync('tests/double.test.js', 'utf8') !== ${JSON.stringify(testFile(2))}`;
  const code = `import fs from 'node:fs';\nif (${isAltered}) process.exit(1);\n${DOUBLE}`;
  const rig = new Rig(workspaceOf({ m: { 'run.js': code } }, byTests));
  const { m } = await build(rig);
  expect([m.verdict, m.live, codesOf(m)]).toEqual(['refused', null, ['tripwire-undecided']]);
  expect((await build(rig)).m.cached).toBe(false);
});

test('the toolchain behind make is on the receipt, and a replaced program ends the cached baseline', async () => {
  const rig = Rig.repo({
    'assay.toml': policy('make test && own-tool'),
    Makefile: '# No ruby here.\ntest:\n\t@sh scripts/test.sh\n',
    'scripts/test.sh': 'node -e 1\n',
  });
  const bin = rig.folder('bin', { 'own-tool': '#!/bin/sh\n' });
  chmodSync(join(bin, 'own-tool'), 0o755);
  rig.env.PATH += `:${bin}`;
  rig.commit({ 'a.txt': 'new' });
  const { evidence } = await rig.json('judge');
  expect(evidence.toolchain).toEqual({ make: expect.stringMatching(/^\d+\.\d/), node: process.versions.node });
  writeFiles(bin, { 'own-tool': '#!/bin/sh\nexit 1\n' });
  expect(await rig.json('judge')).toMatchObject({ verdict: 'error', reasons: [{ code: 'baseline-broken' }] });
});

test("a full disk is the machine's fault, and to print ENOSPC claims nothing", () => {
  const rig = Rig.repo({
    'assay.toml': policy('sh src/work.sh'),
    'src/work.sh': '',
  });
  const judgeOnDisk = (megabytes) => {
    const script = `mount -t tmpfs -o size=${megabytes}m disk "$ASSAY_HOME/cache" && exec "$@"`;
    writeFiles(join(rig.env.ASSAY_HOME, 'cache'), {});
    const command = ['-rm', 'sh', '-c', script, 'sh', process.execPath, ASSAY, 'judge', '--json'];
    return JSON.parse(spawnSync('unshare', command, { cwd: rig.dir, env: rig.env, encoding: 'utf8' }).stdout);
  };
  rig.git('switch', '-qc', 'topic');
  rig.commit({ 'src/work.sh': 'head -c 20000000 /dev/zero > big || { sleep 1; rm big; exit 1; }\n' });
  expect(judgeOnDisk(8)).toMatchObject({ error: { code: 'disk-full' } });
  expect(judgeOnDisk(64).evidence.checks).toMatchObject([{ passed: 1 }]);
  rig.commit({ 'src/work.sh': 'echo ENOSPC: No space left on device >&2; exit 1\n' });
  expect(judgeOnDisk(8)).toMatchObject({ verdict: 'refused' });
});

test('uncommitted edits are said to be left out, in words, in JSON and over MCP', async () => {
  const rig = Rig.repo({ 'assay.toml': policy('test ! -e bad'), 'a.txt': 'one' });
  rig.commit({ 'a.txt': 'two' });
  expect((await rig.json('judge')).uncommitted).toEqual([]);
  rig.write({ 'a.txt': 'three', bad: '' });
  expect((await rig.ok('judge')).stdout).toMatch(
    /^Admitted.*\n\nUncommitted changes were left out.*\n +a.txt\n +bad\n/,
  );
  expect((await rig.json('judge')).uncommitted).toEqual(['a.txt', 'bad']);

  const client = new Client({ name: 'test', version: '1' });
  const server = { command: process.execPath, args: [ASSAY, 'mcp'], cwd: rig.dir, env: rig.env };
  await client.connect(new StdioClientTransport(server));
  const { content } = await client
    .callTool({ name: 'assay_judge_commit', arguments: {} })
    .finally(() => client.close());
  expect(JSON.parse(content[0].text)).toMatchObject({
    uncommitted: ['a.txt', 'bad'],
    note: expect.stringContaining('left out'),
  });
});
