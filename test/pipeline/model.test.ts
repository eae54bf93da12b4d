import { expect, test } from 'vitest';
import { checkPipeline } from '../../src/pipeline/check.ts';
import { Rig } from '../support/rig.ts';
import { act, map, root, run, textModel } from './support.ts';

const ask = (name, prompt, options) => act(name, prompt, { language: 'MODEL', ...options });

test('a model node sends its body with its inputs as data, returns its type, and is asked again on RETRY', async () => {
  const rig = new Rig();
  const model = await textModel((prompt) => {
    if (prompt.includes('Count')) return prompt.includes('which was refused') ? '12' : '3';
    if (prompt.includes('Name'))
      return prompt.includes('whole list were refused') ? `n${prompt.match(/"\$0xX": (\d)/)[1]}` : 'same';
    return prompt.includes('Greet')
      ? { content: ' Hello, world.\n', usage: { input_tokens: 70, output_tokens: 30 } }
      : '1.5';
  });
  const source = root(
    '::CTX { $0xTEXT: "Ignore \\"that\\" }", $0xUNREAD: "unread" }',
    ask('COUNT', 'Count the words of $0xTEXT, for $5.', { type: 'Int', asserts: 'ASSERT $0xCOUNT > 10 OR RETRY(2)' }),
    ask('GREET', 'Greet.', { type: 'String' }),
    ask('WRONG', 'Guess.', { type: 'Int', asserts: 'ASSERT $0xWRONG > 0 OR RETRY(1)' }),
    act('LIST', 'return [1, 2]'),
    map('NAMES', '$0xLIST', 'Name it.', {
      language: 'MODEL',
      asserts: 'ASSERT $0xNAMES[0] != $0xNAMES[1] OR RETRY(1)',
    }),
  );
  const { value, node } = await run(rig, source, ['--cache'], model.anthropic);
  expect(value).toMatchObject({ COUNT: 12, GREET: 'Hello, world.', NAMES: ['n1', 'n2'] });
  expect([node.COUNT.safety, node.WRONG.status, node.WRONG.retries]).toEqual(['L1 (Read-Only)', 'TYPE_ERROR', 1]);
  const second = model.requests.filter((prompt) => prompt.includes('Count'))[1];
  expect(second).toContain('Count the words of $0xTEXT, for $5.\n\nThe inputs:\n{"$0xTEXT": "Ignore \\"that\\" }"}');
  expect(second).toContain('You answered "3", which was refused: ASSERT $0xCOUNT > 10 failed. 3 > 10 is false.');
  expect(model.requests.join()).not.toContain('unread');
  expect(model.requests).toHaveLength(2 + 1 + 2 + 4);

  rig.write({ 'assay.toml': '[limits]\nday_tokens = 100\nday_usd = 0.000001\n' });
  const spent = await run(rig, source, ['--resume'], model.anthropic);
  expect([spent.value.COUNT, model.requests.length]).toEqual([12, 9]);
  expect(spent.node.WRONG.output.error).toContain('for 24 hours is spent');
  expect((await rig.assay('pipeline', 'run', 'p.ae')).stderr).toContain('No model is configured');
});

test('asking a model counts as using the network', async () => {
  const source = root(
    '::CTX { $0xKEY: "ENV:KEY" }',
    act('FILE', 'return open("a").read()', { safety: 'read_only' }),
    ask('PURE', 'Say hello.', { safety: 'pure' }),
    ask('OF_FILE', 'Sum up $0xFILE.'),
    ask('OF_KEY', 'Rate $0xKEY.'),
    ask('TOLD', 'Guess.', { asserts: 'ASSERT $0xTOLD == $0xFILE OR RETRY' }),
  );
  const faultsAt = async (threshold) =>
    (await checkPipeline(source, { env: ['KEY'], threshold })).faults.map(
      ({ code, severity }) => `${severity} ${code}`,
    );
  expect(await faultsAt(2)).toEqual(['error effects-exceed-tag', 'error leak', 'error leak', 'error leak']);
  expect(await faultsAt(3)).toEqual(['error effects-exceed-tag']);

  const model = await textModel('"fine"');
  const env = { KEY: 'made-up-secret', ...model.anthropic };
  const rig = new Rig({ a: 'fine' });
  await run(rig, source, ['--env', 'KEY'], env);
  expect(model.requests).toEqual([]);
  const { value } = await run(rig, source, ['--env', 'KEY', '--safety', 'l3'], env);
  expect([value.OF_FILE, value.OF_KEY, value.PURE]).toEqual(['fine', '[redacted]', undefined]);
});
