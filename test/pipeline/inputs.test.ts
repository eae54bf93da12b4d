import { expect, test } from 'vitest';
import { makePlan } from '../../src/pipeline/plan/make.ts';
import { Rig } from '../support/rig.ts';
import { act, root, run } from './support.ts';

const CONSTANTS = '$0xN: 1, $0xRATE: 0.5, $0xON: false, name: "a", $0xANY: null, $0xKEY: "ENV:KEY", $0xSAME: $0xN';

async function constantsWith(options) {
  const { ledger } = await makePlan(root(`::CTX { ${CONSTANTS} }`), options);
  return Object.fromEntries([...ledger].map(([name, { json }]) => [name.replace('$0x', ''), json]));
}

test.each([
  [
    { set: { N: ' +007 ', '0xRATE': '2', $0xON: 'TRUE', name: '12' } },
    { N: '7', SAME: '7', RATE: '2.0', ON: 'true', name: '"12"' },
  ],
  [{ set: { ANY: '[1, {"a": 1.0}]', name: 'ENV:HOME' } }, { ANY: '[1,{"a":1.0}]', name: '"ENV:HOME"' }],
  [
    { set: { ANY: 'a word', N: '3' }, inputs: { N: 2, name: 5 } },
    { ANY: '"a word"', N: '3', name: '"5"' },
  ],
  [
    { inputs: '{ "N" : 12345678901234567890,\r\n "ANY": ["\\u00e9 \\"", 2.0] }' },
    { N: '12345678901234567890', ANY: '["é \\"",2.0]' },
  ],
  [{ inputs: { N: 2n ** 70n, ANY: '1' } }, { N: '1180591620717411303424', ANY: '"1"' }],
])("an input takes its constant's type: %o", async (options, expected) => {
  expect(await constantsWith(options)).toMatchObject(expected);
});

test.each([
  [{ set: { RAET: '1' } }, 'no ::CTX constant "RAET"'],
  [{ inputs: '{"__proto__": 1}' }, 'no ::CTX constant "__proto__"'],
  [{ set: { N: '2.5' } }, '$0xN takes a whole number, not "2.5"'],
  [{ set: { RATE: '1,5' } }, '$0xRATE takes a number, not "1,5"'],
  [{ set: { RATE: '' } }, '$0xRATE takes a number'],
  [{ set: { ON: 'yes' } }, '$0xON takes a boolean'],
  [{ set: { ANY: '[1,' } }, 'starts as JSON, but is not valid'],
  [{ set: { KEY: 'x' } }, '$0xKEY is a secret'],
  [{ set: { SAME: '2' } }, 'takes its value from $0xN'],
  [{ inputs: { name: null } }, 'name takes a string, not null'],
  [{ inputs: { ANY: [Number.NaN] } }, 'is NaN'],
  [{ inputs: { N: 2 ** 60 } }, 'too large to be exact'],
  [{ inputs: '{"N": 1, "0xN": 2}' }, 'gives $0xN twice'],
  [{ inputs: '[1]' }, 'is a list, not an object'],
])('a bad input is refused: %o', async (options, words) => {
  await expect(constantsWith(options)).rejects.toMatchObject({
    code: 'bad-input',
    message: expect.stringContaining(words),
  });
});

test('an input gives the fingerprint of the same constant in the file, and --print writes one value', async () => {
  const rig = new Rig({ 'bad.json': '{\n  "N": 3;\n}' });
  const sourceWith = (n) =>
    root(
      `::CTX { $0xN: ${n}, $0xKEY: "ENV:KEY" }`,
      act('BIG', 'return [$0xN ** 50, 1.0]'),
      act('TEXT', 'return "a\\tb"'),
    );
  const env = { KEY: 'made-up-key' };
  const fingerprint = async (n, ...flags) =>
    (await run(rig, sourceWith(n), ['--env', 'KEY', ...flags], env)).log.sys.root_fingerprint;
  const [written, given, plain] = [await fingerprint(3), await fingerprint(2, '--set', 'N=3'), await fingerprint(2)];
  expect([given === written, given === plain]).toEqual([true, false]);

  const command = (...flags) => rig.start(['pipeline', 'run', 'p.ae', '--env', 'KEY', ...flags], { env }).done;
  expect((await command('--print', '$0xBIG', '--set', 'N=3')).stdout).toBe(`[${3n ** 50n},1.0]\n`);
  expect((await command('--print', 'TEXT')).stdout).toBe('a\tb');
  const refused = (code, words) => ({ code, stdout: '', stderr: expect.stringContaining(words) });
  expect(await command('--print', 'KEY')).toMatchObject(refused(1, '$0xKEY is secret'));
  expect(await command('--print', 'TXET')).toMatchObject(refused(2, 'Did you mean "TEXT"?'));
  expect(await command('--input', 'bad.json')).toMatchObject(refused(2, 'bad.json:2:9'));
});
