import { describe, expect, test } from 'vitest';
import { runPipeline } from '../../src/index.ts';
import { Rig } from '../support/rig.ts';
import { act, fenced, js, map, root, run, textModel } from './support.ts';

const WRONG = root(
  '::CTX { $0xN: 21 }',
  act('A', 'return $0xN', { asserts: 'ASSERT $0xA == 2 * $0xN OR RETRY' }),
  act('B', 'return $0xA + 1'),
);

async function repairing(source, ...proposals) {
  const rig = new Rig();
  await rig.project();
  const requests = [];
  const repair = (request) => proposals[requests.push(request) - 1];
  const { log } = await runPipeline(source, { cwd: rig.dir, repair, threshold: 4 });
  return { log, requests, last: log.trace.at(-1) };
}

describe('RETRY', () => {
  test('asks Anthropic with nothing but its key, and shows it each rejected attempt', async () => {
    const rig = new Rig();
    const model = await textModel(fenced('return $0xN + 1'), fenced('return $0xN * 2'));
    const { value, node, stderr, log } = await run(rig, WRONG, [], model.anthropic);
    expect([value.A, value.B, node.A.pre_heal_output]).toEqual([42, 43, 21]);
    expect(node.A.heal_log).toMatchObject([
      { attempt: 1, outcome: 'rejected', reason: expect.stringContaining('22 == 42 is false') },
      { attempt: 2, outcome: 'accepted', diff: '@@ -1,1 +1,1 @@\n-return $0xN\n+return $0xN * 2' },
    ]);
    expect(model.calls().map(({ path }) => path)).toEqual(['/v1/messages', '/v1/messages']);
    expect(model.requests[1]).toMatch(
      /\$0xN = 21[\s\S]*Attempt 1 was rejected:[\s\S]*return \$0xN \+ 1[\s\S]*22 == 42/,
    );
    expect([rig.read('p.ae'), stderr]).toEqual([WRONG, expect.stringContaining('+return $0xN * 2')]);
    // The fingerprint pins the code that ran.
    const mended = await run(rig, WRONG.replace('return $0xN', 'return $0xN * 2'));
    expect(mended.log.sys.root_fingerprint).toBe(log.sys.root_fingerprint);
  });

  test('asks an OpenAI-compatible address, which gets no key that was not meant for it', async () => {
    const model = await textModel('return $0xN * 2');
    const rig = new Rig({ 'assay.toml': model.openai });
    const { value } = await run(rig, WRONG, [], { OPENAI_API_KEY: 'made-up-1', ANTHROPIC_API_KEY: 'made-up-2' });
    expect([value.A, model.calls()[0].path]).toEqual([42, '/v1/chat/completions']);
    expect(Object.keys(model.calls()[0].headers)).not.toContain('authorization');
  });

  test('asks an agent, which sees only the code', async () => {
    const script = 'grep -q "ASSERT" && [ "$(ls)" = node.py ] && sed -i "s/$/ * 2/" node.py';
    const rig = new Rig({ 'assay.toml': `[agents.fixer]\ncommand = ["sh", "-c", '${script}']\n` });
    const { value, node } = await run(rig, WRONG, ['--agent', 'fixer']);
    expect([value.A, node.A.heal_log[0].by]).toEqual([42, 'fixer']);
  });

  test('says how to get a model when there is none, and what a model answered when it fails', async () => {
    const rig = new Rig();
    const { status, stderr } = await run(rig, WRONG);
    expect([status.A, stderr]).toEqual([
      'VALIDATION_FAILED',
      expect.stringMatching(/ANTHROPIC_API_KEY.*\[model\].*base_url/),
    ]);
    const model = await textModel({ error: { message: 'bad key', type: 'authentication_error' }, status: 401 });
    const { node } = await run(rig, WRONG, [], model.anthropic);
    expect(node.A.heal_log).toMatchObject([
      { outcome: 'unavailable', reason: expect.stringContaining('answered 401: bad key') },
    ]);
  });

  test('runs no proposal that repeats, does not parse, needs more than the tag or reads more', async () => {
    const source = root('::CTX { $0xOTHER: 2 }', act('A', 'return 1', { asserts: 'ASSERT $0xA == 2 OR RETRY(6)' }));
    const proposals = [
      '  return 1\n',
      'return (2',
      'return 2 }',
      'import subprocess\nreturn 2',
      'return $0xOTHER',
      'return 3',
      'return 2',
    ];
    const { last, requests } = await repairing(source, ...proposals);
    expect(last.heal_log.map(({ reason }) => reason.split('\n')[0])).toEqual([
      'It is the same as code that already failed.',
      'It is not valid PYTHON.',
      'It is not valid PYTHON.',
      'It starts processes (subprocess), which needs L4 (System-Root), but its tag is L0 (Pure).',
      "It reads $0xOTHER, which is not one of the node's inputs.",
      'ASSERT $0xA == 2 failed. 3 == 2 is false.',
    ]);
    expect([last.status, requests.length, requests[5].rejected.length]).toEqual(['VALIDATION_FAILED', 6, 5]);
  });

  test('repairs code that throws, and a map', async () => {
    const source = root(
      js('L', 'return [1, 2]'),
      map('A', '$0xL', 'return $0xX.no.no', { language: 'JS', asserts: 'ASSERT $0xA == [2, 4] OR RETRY(1)' }),
    );
    const { last, requests } = await repairing(source, 'return $0xX * 2');
    expect([last.output, last.pre_heal_output.error]).toEqual([[2, 4], expect.stringContaining('TypeError')]);
    expect(requests[0].inputs).toEqual({ $0xX: 'each element of [1,2], in turn' });
  });

  test('spends no call where no rewrite could help, on a HALT, or at L4', async () => {
    const text = (name, asserts, safety) => act(name, 'x', { language: 'TEXT', asserts, safety });
    const { log, requests } = await repairing(
      root(
        '::CTX { $0xN: 1 }',
        js('L', 'return [1, 2]'),
        text('INPUT', 'ASSERT $0xN > 5 OR RETRY'),
        text('PART', 'ASSERT $0xPART == "y" && $0xN > 5 OR RETRY'),
        text('NEGATIVE', 'ASSERT len($0xNEGATIVE) < 0 OR RETRY'),
        map('LENGTH', '$0xL', 'x', { language: 'TEXT', asserts: 'ASSERT len($0xLENGTH) == 3 OR RETRY' }),
        text('HALT', 'ASSERT $0xHALT == "y" OR RETRY ASSERT $0xHALT == "y" OR HALT'),
        text('HOST', 'ASSERT $0xHOST == "y" OR RETRY', 'l4'),
        text('COULD', 'ASSERT $0xCOULD == "y" || $0xN > 5 OR RETRY'),
      ),
      'y',
    );
    expect(requests.map(({ node }) => node)).toEqual(['0xCOULD']);
    expect(log.telemetry.nodes_failed).toBe(6);
  });
});

describe('gen', () => {
  const GOOD = '@pipeline\n  $0xA: Int = @std.math.sum() { return 1 + 2 }\n@end';

  test('feeds faults back until a draft passes, and runs it', async () => {
    const model = await textModel(
      fenced(GOOD.replace('1 + 2', '$0xB')),
      fenced(GOOD.replace('1 + 2', 'open("x")')),
      fenced(GOOD),
    );
    const rig = new Rig();
    const { code, stdout } = await rig.start(['pipeline', 'gen', 'add one and two', '-o', 'sum.ae', '--run'], {
      env: model.anthropic,
    }).done;
    expect([code, stdout]).toEqual([0, expect.stringContaining('$0xA  3')]);
    expect(rig.read('sum.ae')).toContain('§ACT 0xA01');
    expect(model.requests[0]).toMatch(/You write pipelines in Aether[\s\S]*std\.sys\.shell[\s\S]*add one and two/);
    expect(model.requests[2]).toMatch(/draft:2:\d+: Nothing writes \$0xB[\s\S]*reads files \(open\)/);
  });

  test('writes nothing if no draft passes, if there is no model, or over a file', async () => {
    const model = await textModel('I would rather not.');
    const rig = new Rig({ 'assay.toml': model.openai, 'mine.ae': 'mine' });
    expect((await rig.json('pipeline', 'gen', 'x', '-o', 'new.ae')).error.code).toBe('no-valid-draft');
    expect((await rig.json('pipeline', 'gen', 'x', '-o', 'mine.ae')).error.code).toBe('file-exists');
    expect([model.requests.length, rig.read('mine.ae')]).toEqual([4, 'mine']);
    expect(() => rig.read('new.ae')).toThrow();
    const { error } = await rig.write({ 'assay.toml': null }).json('pipeline', 'gen', 'x');
    expect(error).toMatchObject({ code: 'no-model', hint: expect.stringContaining('ANTHROPIC_API_KEY') });
  });
});

test('audit is useful with no model, fuller with one, and notices an edit', async () => {
  const rig = new Rig();
  const source = root(
    js('A', 'return 1', { asserts: 'ASSERT $0xA > 1 OR WARN' }),
    js('B', 'throw new Error("boom " + $0xA)'),
    js('C', 'return $0xB'),
    js('D', 'return 4'),
  );
  const { log } = await run(rig, source);
  const { stdout } = await rig.ok('pipeline', 'audit');
  for (const words of [
    'PARTIAL_FAILURE',
    '0xB: EXEC_ERROR. Error: boom 1',
    '0xA: ASSERT $0xA > 1 failed',
    'Skipped 0xC. It depends on 0xB',
    'No assertion checks the result of 0xD',
    'The slowest',
  ]) {
    expect(stdout).toContain(words);
  }

  const model = await textModel('B throws on purpose.');
  rig.write({ 'assay.toml': model.openai });
  expect((await rig.json('pipeline', 'audit', log.sys.execution_id)).report).toBe(
    `${stdout}\n## Reading by local\n\nB throws on purpose.`,
  );

  rig.write({
    'output.ae.json': rig.read('output.ae.json').replace('"$0xD": 4', '"$0xD": 5'),
    'other.json': '{"sys": 1}',
  });
  const edited = await rig.assay('pipeline', 'audit', '--no-model');
  expect([edited.code, edited.stdout, model.requests.length]).toEqual([
    1,
    expect.stringContaining('disagree on $0xD'),
    1,
  ]);
  expect((await rig.json('pipeline', 'audit', 'other.json')).error.code).toBe('bad-run-log');
});
