import { describe, expect, test } from 'vitest';
import { checkPipeline } from '../../src/pipeline/check.ts';
import { Rig } from '../support/rig.ts';
import { act, handler, lineOf, map, root } from './support.ts';

const text = (name, options) => act(name, 'x', { language: 'TEXT', ...options });
const summary = ({ code, at, message, hint }) => `${code} ${at.line}:${at.column} ${message} ${hint ?? ''}`;
const faultsIn = async (source, options) => (await checkPipeline(source, options)).faults.map(summary);

test('check and --dry-run report every fault at once, as a compiler would', async () => {
  const source = root(
    act('PRICES', 'return [1]'),
    act('SUM', '  return sum($0xPRICE)'),
    '§ACT 0xSUM { ::EXEC<TEXT> { x } ::OUT { $0xPRICES: Type<String> } }',
    act('A', 'return $0xB'),
    act('B', 'return 1', { condition: '$0xC' }),
    act('C', 'return 1', { asserts: 'ASSERT $0xA' }),
    text('INTENT', { intent: 'std.proc.fliter' }),
    text('TAG', { safety: 'readonly' }),
  );
  const rig = new Rig({ 'p.ae': source });
  const line = lineOf(source, '$0xPRICE)');
  for (const args of [
    ['check', 'p.ae'],
    ['run', 'p.ae', '--dry-run'],
    ['run', 'p.ae'],
  ]) {
    const { code, stderr } = await rig.assay('pipeline', ...args);
    expect([code, stderr.match(/^error/gm).length]).toEqual([1, 6]);
    expect(stderr).toContain(
      [
        'error: Nothing writes $0xPRICE, which 0xSUM reads.',
        `  --> p.ae:${line}:14`,
        `${line} |   return sum($0xPRICE)`,
        '   |              ^',
        'help: Did you mean "$0xPRICES"?',
      ].join('\n'),
    );
    for (const words of [
      'is taken on line',
      'two writers',
      '0xA -> 0xB -> 0xC -> 0xA',
      '"std.proc.filter"?',
      '"read_only"?',
    ]) {
      expect(stderr).toContain(words);
    }
  }
  expect(() => rig.read('output.ae.json')).toThrow();
});

test('--dry-run shows what each node would be granted', async () => {
  const fetches = 'import requests\nreturn requests.get("https://api.example.invalid/v1").json()';
  const source = root(
    '::CTX { $0xMIRROR: "mirror.example.invalid" }',
    act('GET', fetches, { safety: 'l1' }),
    act('SAVE', 'return $0xGET', { intent: 'std.io.write' }),
  );
  const { stdout } = await new Rig({ 'p.ae': source }).ok('pipeline', 'run', 'p.ae', '--dry-run');
  expect(stdout).toMatch(/0xGET +PYTHON +L1 \(Read-Only\) +api.example.invalid, mirror.example.invalid +-/);
  expect(stdout).toMatch(/0xSAVE +PYTHON +L2 \(State-Mod\) +write files +0xGET/);
});

describe('a fault names its place and the likely fix', () => {
  const node = (body) => `§ROOT 0xR { §ACT 0xA { ${body} } }`;
  const asserting = (formula) => node(`::EXEC<TEXT> { x } ::VALIDATE { ASSERT ${formula} }`);
  test.each([
    ['', /holds no pipeline/],
    ['ROOT 0xR {}', /1:1 .*Did you mean "§ROOT"/],
    ['Â§ROOT 0xR {}', /Replace each Â§/],
    ['§ROOT 0xR { §ATC 0xA {} }', /1:13 .*Did you mean "§ACT"/],
    ['§ROOT 0xR {\n §ACT 0xA { ::EXEC<JS> { 1 }\n §ACT 0xB {} }', /3:2 .*Close 0xA/],
    ['§ROOT 0xR {', /1:11 This block is never closed/],
    ['§ROOT 0xR { ::CTX { a: “b” } }', /straight double quotes/],
    ['§ROOT 0xR { ::CTX { a: "b } }', /1:24 This string is never closed/],
    ['§ROOT 0xR { ::CTX { $0xcafé: 1 } }', /only the letters A to Z/],
    ['§ROOT 0xR { ::CTX { a: [1] } }', /A node can return a list/],
    ['§ROOT 0xR { ::CTX { a: 1, a: 2 } }', /two-writers/],
    [node(''), /0xA has no ::EXEC/],
    [node('::EXEC<PYTHN> { }'), /Did you mean "PYTHON"/],
    ['§ROOT 0xR { §ACT 0xA { ::EXEC<PYTHON> { return 1 # }}}', /1:39 This code is never closed/],
    [node('::EXEC<JS> {} ::EXEC<JS> {}'), /a second ::EXEC/],
    [node('::EXEC<JS> {} ::OUT { $a: Type<Lst> }'), /Did you mean "List"/],
    [node('::EXEC<JS> { return $0xa } ::OUT { $0xa: Type<Int> }'), /reads its own output: 0xA -> 0xA/],
    [node('::EXEC<SQL> { select 1 }'), /cannot-run .*SQL, which Assay cannot run/],
    [node('::IN { $a: 1 } ::EXEC<MODULE> { pricing }'), /is name\.op/],
    [node('::META { _safty: "l1" } ::EXEC<TEXT> {}'), /unknown-key .*"_safety"/],
    [node('::META { _intent: "std.io.read", _safety: "l0" } ::EXEC<TEXT> {}'), /tag-below-intent/],
    [node('::EXEC<PYTHON> { return (1 }'), /guest-syntax/],
    [asserting('1 = 1'), /Write == here/],
    [asserting('1 and 2'), /Write && here/],
    [asserting('1 < 2 < 3'), /do not chain/],
    [asserting('lenght(1)'), /no function lenght/],
    [asserting('1 == True'), /write true, false or null/],
    [asserting('1 OR HLT'), /Did you mean "HALT"/],
    [asserting('1 OR RETRY(1000)'), /at most 20/],
    [root(text('L'), map('M', '$0xL', 'return 1', { condition: '$0xX' })), /only in the map's code/],
    [root(handler('H', '0xNONE', 'return 1')), /no node 0xNONE/],
    [root(handler('H', '', 'return 1'), act('A', 'return $0xH')), /reads from the handler/],
    ['@pipeline\n  $0xA: Int = @x { return 1 }\n  oops\n@end', /3:3 Expected a step/],
    ['@pipeline\n  $0xA: Int = @x($0xB) { return 1 }\n@end', /unresolved 2:18/],
    ['@pipeline\n  $0xA: Int = @x {\n    if 1:\n      return $0xNOWHERE\n  }\n@end', /unresolved 4:14/],
    ['@pipeline $0xA: Int = @x { return 1 }', /End it with @end/],
  ])('%s', async (source, expected) => {
    expect((await faultsIn(source))[0]).toMatch(expected);
  });
});

test('the registry takes other namespaces and free text, unless it is strict', async () => {
  const [own, wrong] = [root(text('A', { intent: 'acme.thing' })), root(text('A', { intent: 'std.nope' }))];
  expect([await faultsIn(own), await faultsIn(wrong, { registry: 'off' })]).toEqual([[], []]);
  expect(await faultsIn(own, { registry: 'strict' })).toEqual([expect.stringContaining('not in the intent registry')]);
  const { intents } = await new Rig().json('pipeline', 'intents');
  expect(intents).toHaveLength(45);
  expect(intents).toContainEqual({ name: 'std.sys.shell', safety: 'L4 (System-Root)', language: 'SHELL' });
});

test('past a limit, the refusal names it', async () => {
  const asserting = (formula) => root(text('A', { asserts: `ASSERT ${formula}` }));
  for (const [source, expected] of [
    [' '.repeat(64 * 2 ** 20 + 1), /larger than 64 MB/],
    [asserting('('.repeat(100_000)), /nested more than 256/],
    [asserting(`${'!'.repeat(100_000)}1`), /nested more than 256/],
    [asserting(`${'1 + '.repeat(100_000)}1`), /nested more than 256/],
    [root(act('A', '`${'.repeat(100_000), { language: 'JS' })), /more than 256 deep/],
    [root(act('A', 'x = 1\n'.repeat(200_000))), /larger than 1 MB/],
    [`@pipeline ${'$a: Int = @x text {}'.repeat(100_001)} @end`, /at most 100,000 nodes/],
  ]) {
    expect(await faultsIn(source)).toEqual([expect.stringMatching(new RegExp(`^too-large .*${expected.source}`))]);
  }
  expect(await faultsIn(asserting(`${'('.repeat(200)}1${')'.repeat(200)}`))).toEqual([]);
});
