import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { staysPrivate } from '../../src/sandbox/egress/hosts.ts';
import { Stripper } from '../../src/sandbox/egress/swap.ts';

const value = 'made/up+Token=9f3é';
const stripper = new Stripper([{ host: 'api.example', placeholder: 'stand-in', value }]);

test('an echo is stripped however it is escaped, and wherever the chunks of the reply end', async () => {
  const echoes = [
    value,
    value.toUpperCase().replace('É', 'é'),
    encodeURIComponent(value),
    encodeURIComponent(encodeURIComponent(value)).toLowerCase(),
    'made\\/up\\u002BToken=9f3\\u00e9',
    'made&#x2F;up&#43;Token&equals;9f3&eacute;',
  ];
  const reply = Buffer.from(`<${echoes.join('> <')}>\n${Buffer.from(value).toString('hex')}`);
  const sizes = fc.infiniteStream(fc.integer({ min: 1, max: 40 }));
  const property = fc.asyncProperty(sizes, async (sizes) => {
    const chunks = [];
    for (let at = 0; at < reply.length; at += chunks.at(-1).length)
      chunks.push(reply.subarray(at, at + sizes.next().value));
    expect(await text(stripper.stripAll(chunks))).toBe(`${echoes.map(() => '<stand-in>').join(' ')}\n[redacted]`);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('a binary reply passes unchanged', async () => {
  const bytes = Buffer.from(Array.from({ length: 3000 }, (_, index) => (index * 7) % 256));
  const passed = [];
  for await (const chunk of stripper.stripAll([bytes.subarray(0, 999), bytes.subarray(999)])) passed.push(chunk);
  expect(Buffer.concat(passed)).toEqual(bytes);
});

test.each([
  ['api.example', 'api.example', true, true],
  ['api.example', 'api.example', false, false],
  ['api.example:443', 'api.example', false, false],
  ['api.example:8080', 'api.example', false, true],
  ['localhost', 'localhost', false, true],
])('a secret for %s may go to %s, with TLS %s: %s', (pattern, host, secure, expected) => {
  expect(staysPrivate({ host: pattern }, { host, secure })).toBe(expected);
});
