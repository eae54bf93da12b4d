import fc from 'fast-check';
import { expect, test } from 'vitest';
import { generate } from '../../src/modules/run/generate.ts';
import { fitOf } from '../../src/modules/wiring/fit.ts';
import { validatorOf } from '../../src/modules/wiring/parts.ts';
import { Rig } from '../support/rig.ts';
import { face, object, workspaceOf } from './workspace.ts';

const [text, whole, number] = [{ type: 'string' }, { type: 'integer' }, { type: 'number' }];
const list = (items, more) => ({ type: 'array', items, ...more });
const optional = (properties) => ({ type: 'object', properties });
const closed = (properties) => ({ ...object(properties), additionalProperties: false });
const tree = (n) => ({ $ref: '#/$defs/t', $defs: { t: object({ n, kids: list({ $ref: '#/$defs/t' }) }) } });
const tagged = (...tags) => ({ oneOf: tags.map((tag) => object({ tag: { const: tag } })) });

test.each([
  [object({ a: whole, b: text }), object({ a: number }), {}],
  [{ enum: ['x', 'y'] }, { ...text, maxLength: 1, pattern: '^[a-z]$' }, {}],
  [{ ...whole, minimum: 1, maximum: 3 }, { enum: [1, 2, 3] }, {}],
  [{ ...whole, exclusiveMinimum: 0 }, { ...number, minimum: 1 }, {}],
  [{ ...whole, multipleOf: 6 }, { ...whole, multipleOf: 3 }, {}],
  [{ anyOf: [text, whole] }, { type: ['string', 'number', 'null'] }, {}],
  [{ allOf: [object({ a: text }), object({ b: text })] }, object({ a: text, b: text }), {}],
  [closed({ a: text }), { ...closed({ a: text }), maxProperties: 1 }, {}],
  [tagged('a'), tagged('a', 'b'), {}],
  [tree(whole), tree(number), {}],
  [object({ a: text }), object({ b: text, c: whole }), { take: 'a', into: 'b' }],
  [optional({ a: text }), optional({ b: text }), { take: 'a', into: 'b' }],
  [object({ a: list(text) }), { ...whole, minimum: 0 }, { take: 'a.length' }],
  [list(text, { minItems: 1 }), text, { take: '0' }],
])('fits: %j into %j', async (out, input, more) => {
  expect(await fitOf({ out, in: input, ...more })).toEqual({ verdict: 'fits' });
});

test.each([
  [{ type: ['string', 'null'] }, text, {}, null],
  [{ anyOf: [text, whole] }, whole, {}, ''],
  [{ type: 'object' }, object({ a: whole }), {}, {}],
  [optional({ a: whole }), object({ a: whole }), {}, {}],
  [object({ a: text }), object({ b: text }), {}, { a: '' }],
  [object({ a: text }), { type: 'object', additionalProperties: false }, {}, { a: '' }],
  [object({ a: text }), closed({ a: text }), {}, { a: '', 'another field': expect.anything() }],
  [object({ a: list(text) }), object({ a: list(whole) }), {}, { a: [''] }],
  [{ enum: ['x', 'y'] }, { enum: ['x'] }, {}, 'y'],
  [{ ...whole, minimum: 0 }, { ...whole, maximum: 123_456 }, {}, 123_457],
  [{ ...number, minimum: 0 }, { ...number, exclusiveMinimum: 0 }, {}, 0],
  [number, whole, {}, expect.toSatisfy((value) => !Number.isInteger(value))],
  [text, { ...text, maxLength: 300 }, {}, expect.toSatisfy((value) => value.length === 301)],
  [text, { ...text, pattern: '^a' }, {}, ''],
  [list(whole), list(whole, { minItems: 1 }), {}, []],
  [list({ const: 1 }), list(whole, { uniqueItems: true }), {}, [1, 1]],
  [tagged('a', 'b'), tagged('a'), {}, { tag: 'b' }],
  [whole, { oneOf: [whole, number] }, {}, 0],
  [tree(text), tree(whole), {}, { n: '', kids: [] }],
  [optional({ a: text }), object({ b: text }), { take: 'a', into: 'b' }, {}],
  [list(text), text, { take: '0' }, []],
  [object({ a: { const: 1 } }), text, { take: 'b' }, { a: 1 }],
  [{ const: 1 }, object({ a: text }), { into: 'b' }, 1],
])('broken: %j into %j', async (out, input, more, example) => {
  expect(await fitOf({ out, in: input, ...more })).toEqual({ verdict: 'broken', why: expect.any(String), example });
});

test.each([
  [{ ...text, pattern: '^a+$' }, { ...text, pattern: '^a*$' }, 'pattern'],
  [{ ...whole, minimum: 1 }, { not: { const: 0 } }, 'not'],
  [object({ a: text }), { type: 'object', maxProperties: 1 }, 'maxProperties'],
  [text, { $ref: 'https://example.invalid/text' }, '$schema'],
])('unchecked: %j into %j', async (out, input, keyword) => {
  expect(await fitOf({ out, in: input })).toEqual({ verdict: 'unchecked', keyword });
});

test('no value of a producer that fits is refused by its consumer', async () => {
  const small = fc.integer({ min: 0, max: 3 });
  const some = (type, keywords) =>
    fc.record({ type: fc.constant(type), ...keywords }, { requiredKeys: ['type'], noNullPrototype: true });
  const { schema } = fc.letrec((self) => ({
    schema: fc.oneof(
      { maxDepth: 2 },
      some('integer', { minimum: small, exclusiveMaximum: small, multipleOf: fc.constantFrom(1, 2) }),
      some('number', { exclusiveMinimum: small, maximum: small }),
      some('string', { minLength: small, maxLength: small }),
      fc.constantFrom(true, { enum: [1, 'a'] }, { type: ['null', 'integer'] }),
      some('array', { items: self('schema'), minItems: small, maxItems: small }),
      some('object', {
        properties: fc.dictionary(fc.constantFrom('a', 'b'), self('schema')),
        required: fc.subarray(['a', 'b']),
        additionalProperties: fc.boolean(),
      }),
      fc
        .tuple(fc.constantFrom('anyOf', 'oneOf', 'allOf'), self('schema'), self('schema'))
        .map(([key, ...all]) => ({ [key]: all })),
    ),
  }));
  const runs = Number(process.env.FIT_RUNS ?? 60);
  let fitting = 0;
  for (const [out, other] of JSON.parse(
    JSON.stringify(fc.sample(fc.tuple(schema, schema), { seed: 1, numRuns: runs })),
  )) {
    const input = { anyOf: [other, JSON.parse(JSON.stringify(out).replace(/\d/, '1'))] };
    if ((await fitOf({ out, in: input })).verdict !== 'fits') continue;
    const [unlike, complaint] = [out, input].map((root) => validatorOf({ schema: root, root }));
    expect(
      generate(out, 10, 'seed', (value) => !unlike(value)).filter(complaint),
      JSON.stringify({ out, input }),
    ).toEqual([]);
    fitting++;
  }
  expect(fitting).toBeGreaterThan(runs / 4);
});

test('a build says how each edge fits, and a broken one stops it', async () => {
  const operations = {
    give: { out: { ...text, pattern: '^a+$' } },
    take: { in: { ...text, pattern: '^a*$' } },
    any: { out: text },
  };
  const files = workspaceOf({ m: { 'interface.json': face(operations) } });
  const edge = (from, to) => `[[edge]]\nfrom = "m.${from}"\nto = "m.${to}"\n`;
  const rig = new Rig({
    ...files,
    'wiring.toml': files['wiring.toml'] + edge('double', 'double') + edge('give', 'take') + edge('any', 'take'),
  });
  const { edges, modules } = await rig.json('module', 'build');
  expect([modules, edges.map(({ fit }) => fit.verdict)]).toEqual([[], ['fits', 'unchecked', 'broken']]);
  const { code, stdout } = await rig.assay('module', 'graph');
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/fits[\s\S]*unchecked: pattern[\s\S]*is broken.*m\.any may give ".".*line 10/),
  ]);
});
