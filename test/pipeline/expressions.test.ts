import { expect, test } from 'vitest';
import { test as truthOf } from '../../src/pipeline/run/evaluate.ts';
import { Cursor } from '../../src/pipeline/syntax/cursor.ts';
import { parseFormula } from '../../src/pipeline/syntax/expression.ts';
import { Source } from '../../src/pipeline/syntax/source.ts';
import { mismatch } from '../../src/pipeline/types.ts';

const VALUES = { $o: { b: [1, { c: null }], a: 'é😀' }, $p: { a: 'é😀', b: [1, { c: null }] }, $empty: {}, key: -2 };

function evaluate(text) {
  const cursor = new Cursor(new Source(text, 'test'));
  const { expression } = parseFormula(cursor);
  expect(cursor.done).toBe(true);
  return truthOf(expression, (name) => VALUES[name]);
}

test.each([
  '1 + 1 == 2',
  '1 + 1 == 2.0',
  '1 + 2 * 3 - -4 == 11 && (1 + 2) * 3 == 9 && 10 - 3 - 2 == 5 && 1-1 == 0',
  '7 / 2 == 3.5 && 7 % 4 == 3 && 1e3 == 1000',
  'key < -1.5 && -key == 2',
  '!false && !null && !0 && !"" && ![] && !$empty && !!$o',
  '!1 == 2',
  'true || 1 / 0',
  '!(false && 1 / 0)',
  'false && false || true',
  'null == null && null != false && 0 != false && "1" != 1',
  '$o == $p && $o != $empty && [1, [2]] == [1.0, [2]] && [1] != [1, 1]',
  '$o.b[1].c == null && $o["b"][0] == 1 && $o.b[-2] == 1 && $o.a[1] == "😀"',
  'len($o.a) == 2 && len($o) == 2 && len([]) == 0',
  'keys($o) == ["a", "b"]',
  '[type_of(null), type_of(true), type_of(1.5), type_of(""), type_of([]), type_of($o)] == ["null", "bool", "number", "string", "array", "object"]',
  '"a" in $o && !("toString" in $o) && [2] in [1, [2]] && "el" in "hello" && contains([1], 1.0)',
  '"a" < "b" && "a" + "b" == "ab" && [1] + [2] == [1, 2]',
  '9007199254740992 + 1 == 9007199254740993 && 9007199254740993 != 9007199254740992',
  '4294967296 * 4294967297 / 4294967296 == 4294967297',
])('%s holds', (text) => {
  expect(evaluate(text)).toEqual({ holds: true });
});

test.each([
  ['true && len($o.b) > 2', '2 > 2 is false.'],
  ['$empty', 'It is {}.'],
  ['1 / 0', 'it divides by zero'],
  ['$o.bb', 'no field "bb" (Did you mean "b"?)'],
  ['$o.constructor', 'no field "constructor"'],
  ['$o.b[2]', 'index 2 is outside a list of length 2'],
  ['null.x', 'null has no field "x"'],
  ['null < 1', '< cannot compare null with a number'],
  ['"a" * 2', '* cannot take a string and a number'],
  ['len(5)', 'a number has no length'],
  ['keys([])', 'keys takes an object'],
  ['1 in 2', 'a number cannot hold a number'],
])('%s does not, and says why', (text, why) => {
  expect(evaluate(text)).toMatchObject({ holds: false, why: expect.stringContaining(why) });
});

test.each([
  ['Bool', 'true'],
  ['Int', '-1'],
  ['Float', '-1 1.0'],
  ['String JSON_String Ref', '"a!" "YQ=="'],
  ['Blob', '"YQ=="'],
  ['JSON', 'true -1 1.0 "a!" "YQ==" [] {}'],
  ['JSON_Object Map', '{}'],
  ['List Tensor', '[]'],
  ['Table', '[] {}'],
])('%s takes only %s', (types, taken) => {
  const values = 'null true -1 1.0 "a!" "YQ==" [] {}'.split(' ');
  for (const type of types.split(' ')) expect(values.filter((json) => !mismatch(type, json)).join(' ')).toBe(taken);
});
