import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { act, handler, js, map, root, run, textModel } from './support.ts';

test("a handler gets an error without its advice, and a model's answer that was cut short is no result", async () => {
  const model = await textModel({ content: 'The first half', finishReason: 'length' });
  const source = root(
    act('SET', 'return [{1}]'),
    act('LOOP', 'a = []\na.append(a)\nreturn a'),
    js('LIST', 'return [0]'),
    map('NAN', '$0xLIST', 'return { a: $0xX / 0 }', { language: 'JS' }),
    act('ASK', 'Write a story.', { language: 'MODEL', type: 'String' }),
    handler('SEEN', '0xSET, 0xLOOP, 0xNAN', 'return [failure["error"] for failure in $0xFAILURES]'),
  );
  const { value, node } = await run(new Rig(), source, [], model.anthropic);
  expect(value.SEEN).toEqual([
    'TypeError: Object of type set is not JSON serializable',
    'ValueError: Circular reference detected',
    'Element 0: TypeError: The result holds NaN, which JSON cannot.',
  ]);
  expect(node.NAN.output.error).toContain('It is at "a". Return a number or null');
  expect(node.ASK.output.error).toContain('was cut short');
});
