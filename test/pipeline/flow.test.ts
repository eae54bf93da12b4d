import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runPipelineIn } from '../../src/compose.ts';
import { findPipelineRun, listPipelineRuns } from '../../src/pipeline/history.ts';
import { Rig, until } from '../support/rig.ts';
import { act, handler, js, map, root, run, testServer } from './support.ts';

const SHOP = `§ROOT 0xFF_SHOP {
  ::CTX 0xC { $0xLIMIT: 20, region: "north" $0xID: 0xABC }
  §PAR { §ACT 0x1A {
    ::META { _intent: "list the prices", _safety: "PURE" }
    ::EXEC<PYTHON> { return [5, 25, 40] }
    ::OUT { $0xPRICES: Type<List>, $0xSAME: Type<Tensor> }
  } }
  §MAP 0x2B OVER $0xPRICES AS $0xP {
    ::META { _intent: "std.proc.list.map", _safety: "pure" }
    ::IN { $0xMAX [limit]: Ref($0xLIMIT) $0xFLOOR: 6 }
    ::CONDITION { region == "north" }
    ::EXEC<JS> { return Math.max($0xFLOOR, Math.min($0xP, $0xMAX)) }
    ::OUT { $0xCAPPED: Type<List> }
    ::VALIDATE { ASSERT len($0xCAPPED) == 3 OR RETRY(2) ASSERT 1 + 1 == 2 OR HALT ASSERT $0xCAPPED[0] < -1 OR WARN }
  }
  §FAIL 0xF1 { ::ON { 0x2B } ::EXEC<PYTHON> { return [f["node"] for f in $0xFAILURES] } ::OUT { $0xBROKEN: Type<List> } }
  §FAIL 0xF2 { _strategy: "retry" }
  §REQ 0xR { ::SENDER: "a" ::TARGET: "b" ::CONTEXT { k: 1 } ::INSTRUCTIONS { "do it" } extra: true }
}
§ROOT 0xFF_NEXT {
  ::CTX { $0xLIMIT: 100 }
  §ACT 0x3C { ::EXEC<PYTHON> { return sum($0xCAPPED) + $0xLIMIT } ::OUT { $0xSUM: Type<Int> } }
}`;

test('a run writes output.ae.json with a receipt that verifies', async () => {
  const rig = new Rig({ 'shop.ae': SHOP });
  const { stdout, stderr } = await rig.ok('pipeline', 'run', 'shop.ae');
  const log = JSON.parse(rig.read('output.ae.json'));
  expect(log.ledger).toEqual({
    $0xLIMIT: 100,
    region: 'north',
    $0xID: '0xABC',
    $0xPRICES: [5, 25, 40],
    $0xSAME: [5, 25, 40],
    $0xCAPPED: [6, 20, 20],
    $0xSUM: 146,
  });
  expect(log.sys).toMatchObject({
    execution_id: expect.stringMatching(/^exe_[\da-f-]{36}$/),
    global_status: 'SUCCESS',
  });
  expect(log.telemetry).toMatchObject({ nodes_executed: 3, nodes_failed: 0, nodes_skipped: 0 });
  expect(log.trace[1]).toMatchObject({
    node: '0x2B',
    safety: 'L0 (Pure)',
    output: [6, 20, 20],
    depends_on: ['0x1A'],
    asl_match: 'std.proc.list.map',
    validation_results: [
      { assertion: 'len($0xCAPPED) == 3', passed: true, action: 'RETRY(2)' },
      { assertion: '1 + 1 == 2', passed: true, action: 'HALT' },
      { assertion: '$0xCAPPED[0] < -1', passed: false, action: 'WARN', reason: '6 < -1 is false.' },
    ],
  });
  expect(stderr).toMatch(/§REQ 0xR sends nothing[\s\S]*✓ 0x1A {2}list the prices[\s\S]*✓ 0x2B[\s\S]*6 < -1 is false/);
  expect(stdout).toMatch(new RegExp(`\\$0xCAPPED +\\[6,20,20\\][\\s\\S]*SUCCESS[\\s\\S]*${log.sys.root_fingerprint}`));

  const { statement } = await rig.json('receipt', 'verify', 'output.ae.json');
  expect(statement.predicate).toMatchObject({
    root_fingerprint: log.sys.root_fingerprint,
    sandbox: { kind: 'bubblewrap' },
  });
  rig.write({ 'output.ae.json': rig.read('output.ae.json').replace('146', '147') });
  expect((await rig.json('receipt', 'verify', 'output.ae.json')).error.code).toBe('subject-mismatch');
});

test('each status, and what follows from it', async () => {
  const { status, node, value, log, code } = await run(
    new Rig(),
    root(
      js('THROWS', 'throw new Error("no")'),
      js('AFTER', 'return $0xTHROWS'),
      js('LATER', 'return $0xAFTER'),
      js('HIGH', 'return 1', { safety: 'l3' }),
      js('BEHIND', 'return 1', { asserts: 'ASSERT $0xHIGH' }),
      js('UNMET', 'return 1', { condition: '$0xFINE > 5' }),
      js('READER', 'return [$0xUNMET]'),
      js('BADIF', 'return 1', { condition: '$0xFINE.field' }),
      js('TYPE', 'return 1.5', { type: 'Int' }),
      js('HALTS', 'return 1', { asserts: 'ASSERT $0xHALTS == 2 OR HALT' }),
      js('FINE', 'return 1'),
      act('RUST', 'fn main() { }', { language: 'RUST' }),
      handler('ALL', '', 'return $0xFAILURES', { language: 'JS' }),
      handler('ONE', '0xHALTS, 0xFINE', 'return $0xFAILURES', { language: 'JS' }),
      handler('QUIET', '0xFINE', 'return 1', { language: 'JS' }),
      handler('GATED', '', 'return 1', { safety: 'l4' }),
    ),
  );
  expect(status).toEqual({
    THROWS: 'EXEC_ERROR',
    AFTER: 'SKIPPED',
    LATER: 'SKIPPED',
    HIGH: 'BLOCKED',
    BEHIND: 'SKIPPED',
    UNMET: 'SKIPPED',
    READER: 'COMPLETED',
    BADIF: 'ERROR',
    TYPE: 'TYPE_ERROR',
    HALTS: 'VALIDATION_FAILED',
    FINE: 'COMPLETED',
    RUST: 'EXEC_ERROR',
    ALL: 'COMPLETED',
    ONE: 'COMPLETED',
    GATED: 'BLOCKED',
  });
  expect(node.LATER.output).toEqual({ reason: 'It depends on 0xTHROWS, which failed.' });
  expect(node.BEHIND.output).toEqual({ reason: 'It depends on 0xHIGH, which was blocked.' });
  expect(Object.keys(value)).toEqual(['READER', 'FINE', 'ALL', 'ONE']);
  expect(value.READER).toEqual([null]);
  expect(value.ALL.map(({ node }) => node).join(' ')).toBe('0xTHROWS 0xHIGH 0xBADIF 0xTYPE 0xHALTS 0xRUST');
  expect(value.ONE).toEqual([
    {
      node: '0xHALTS',
      intent: 'HALTS',
      status: 'VALIDATION_FAILED',
      error: 'ASSERT $0xHALTS == 2 failed. 1 == 2 is false.',
    },
  ]);
  expect(log.telemetry).toMatchObject({ nodes_executed: 4, nodes_failed: 7, nodes_skipped: 4 });
  expect([log.sys.global_status, code]).toEqual(['PARTIAL_FAILURE', 1]);
});

test('a map keeps its order, and names the first element that fails', async () => {
  const { node, value } = await run(
    new Rig(),
    root(
      js('LIST', 'return [3, "a,]", {b: [1, 2]}, 0, null]'),
      js('NONE', 'return []'),
      map('SAME', '$0xLIST', 'import time\ntime.sleep(0.1 if $0xX == 3 else 0)\nreturn $0xITEM', {
        inputs: '$0xITEM: Ref($0xX)',
      }),
      map('EMPTY', '$0xNONE', 'return 1 / 0'),
      map('FAILS', '$0xLIST', 'return $0xX + 1'),
      js('ONE', 'return 1'),
      map('SCALAR', '$0xONE', 'return 1'),
    ),
  );
  expect([value.SAME, value.EMPTY]).toEqual([value.LIST, []]);
  expect(node.FAILS.output.error).toMatch(/^Element 1: TypeError/);
  expect(node.SCALAR.output.error).toBe('$0xONE is a number, not a list.');
});

test('nodes that do not depend on each other run at once, and a node starts as soon as its inputs exist', async () => {
  const meet = (own, other) =>
    `import os, time\nopen("${own}", "w")\nwhile not os.path.exists("${other}"): time.sleep(0.01)\nreturn 1`;
  const { code } = await run(
    new Rig(),
    root(
      act('SLOW', meet('slow', 'second'), { safety: 'l2' }),
      act('FIRST', 'return 1'),
      act('SECOND', `$0xFIRST\n${meet('second', 'slow')}`, { safety: 'l2' }),
    ),
    ['--max-parallel', '2'],
  );
  expect(code).toBe(0);
});

test('--cache reuses only what depends on its inputs alone', async () => {
  const rig = new Rig({ 'data.txt': 'one', 'helper.py': 'value = 1' });
  const server = await testServer();
  const source = (limit) =>
    root(
      `::CTX { $0xLIMIT: ${limit} }`,
      act('PLAIN', 'import math\nprint("hi")\nreturn math.sqrt(4)'),
      js('INPUT', 'return $0xLIMIT'),
      act('L1', 'return 1', { safety: 'l1' }),
      act('L2', 'return 1', { safety: 'l2' }),
      act('CLOCK', 'from datetime import datetime as d\nreturn str(d.now())'),
      js('CHANCE', 'return Math.random()'),
      act('FILE', 'return open("data.txt").read()', { safety: 'l1' }),
      act('LOCAL', 'import helper\nreturn helper.value', { safety: 'l1' }),
      act('NET', `from urllib.request import urlopen\nreturn urlopen("${server.url}").status`, { safety: 'l1' }),
    );
  const flags = ['--cache', '--allow-host', server.host];
  const cachedIn = ({ log }) => log.trace.filter(({ cached }) => cached).map(({ intent }) => intent);
  const first = await run(rig, source(1), flags);
  expect([cachedIn(first), first.code]).toEqual([[], 0]);
  const second = await run(rig, source(2), flags);
  expect(cachedIn(second)).toEqual(['PLAIN', 'L1']);
  expect([second.node.PLAIN.printed, second.value.INPUT]).toEqual(['hi\n', 2]);
});

test('the root fingerprint moves with code, inputs, contract and output, and not with layout', async () => {
  const project = await new Rig().project();
  const rootOf = async (...members) => (await runPipelineIn(project, root(...members))).log.sys.root_fingerprint;
  const [context, a, b] = ['::CTX { $0xK: 1 }', js('A', 'return $0xK * 0'), js('B', 'return 2')];
  const base = await rootOf(context, a, b);
  expect(await rootOf(b, '// a comment\n', a, context)).toBe(base);
  const laidOut = (space) => js('C', `let x = 1;${space}\nreturn x`, { asserts: `ASSERT $0xC${space}==${space}1` });
  expect(await rootOf(laidOut(' '))).toBe(await rootOf(laidOut('')));
  const others = [
    await rootOf('::CTX { $0xK: 2 }', a, b),
    await rootOf(context, a, js('B', 'return 1 + 1')),
    await rootOf(context, a, js('B', 'return 2', { type: 'Int' })),
    await rootOf(context, a, js('B', 'return 2', { asserts: 'ASSERT true' })),
    await rootOf(context, js('A', 'return Math.random()')),
    await rootOf(context, js('A', 'return Math.random()')),
  ];
  expect(new Set([base, ...others]).size).toBe(7);
});

test('a run can be listed and found again by another process', async () => {
  const rig = new Rig();
  const source = root(js('A', 'return 2n ** 64n'));
  const first = await run(rig, source, ['-o', 'out/first.json']);
  const second = await run(rig, root(js('A', 'throw 1')));
  const project = await rig.project();
  expect(listPipelineRuns(project).map(({ execution_id, status }) => [execution_id, status])).toEqual([
    [second.log.sys.execution_id, 'PARTIAL_FAILURE'],
    [first.log.sys.execution_id, 'SUCCESS'],
  ]);
  expect(findPipelineRun(project, first.log.sys.execution_id)).toMatchObject({
    json: rig.read('out/first.json'),
    source,
  });
  expect(findPipelineRun(project, 'exe_none')).toBeUndefined();
});

test('a caller can limit the variables that are read, and give no working folder', async () => {
  const project = await new Rig({ 'mine.txt': 'x' }).project();
  const reads = root('::CTX { $0xK: "ENV:HOME" }');
  await expect(runPipelineIn(project, reads, { env: ['PATH'] })).rejects.toMatchObject({
    code: 'secret-refused',
  });
  const events = [];
  const source = root(act('A', 'import os\nopen("new", "w")\nreturn os.listdir()', { safety: 'l2' }));
  const { log } = await runPipelineIn(project, source, { folder: null, onNode: ({ kind }) => events.push(kind) });
  expect([log.ledger.$0xA, events]).toEqual([['new'], ['started', 'finished']]);
  expect(existsSync(join(project.root, 'new'))).toBe(false);
});

test('Ctrl-C ends every node, and writes no result', async () => {
  const rig = new Rig({
    'p.ae': root(act('A', 'import time\nopen("started", "w")\ntime.sleep(1000)', { safety: 'l2' })),
  });
  const { child, done } = rig.start(['pipeline', 'run', 'p.ae']);
  await until(() => existsSync(join(rig.dir, 'started')));
  child.kill('SIGINT');
  expect((await done).stderr).toContain('Interrupted.');
  expect(existsSync(join(rig.dir, 'output.ae.json'))).toBe(false);
});

test('-o never overwrites the pipeline', async () => {
  const rig = new Rig({ 'p.as': '@pipeline @end' });
  for (const more of [[], ['--expand-only']]) {
    expect((await rig.json('pipeline', 'run', 'p.as', '-o', './p.as', ...more)).error.message).toContain(
      'the pipeline itself',
    );
  }
  expect(rig.read('p.as')).toBe('@pipeline @end');
});
