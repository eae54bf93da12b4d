import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import { LANGUAGES } from '../../src/pipeline/syntax/ast.ts';
import { formatPipeline } from '../../src/pipeline/syntax/format.ts';
import { TYPE_NAMES } from '../../src/pipeline/types.ts';
import { Rig, ROOT } from '../support/rig.ts';
import { act, root, run } from './support.ts';

const FOLDER = join(ROOT, 'examples/pipelines');
const EXAMPLES = readdirSync(FOLDER)
  .filter((name) => /\.a[es]$/.test(name))
  .map((name) => readFileSync(join(FOLDER, name), 'utf8'));

const UNTIDY = `// Head


@ROOT 0xFF{::CTX{$0xN:-1,k:"a  b",}// why
§ACT 0x1{::EXEC < PYTHON >{
if $0xN:
    // note
    return """a  \n  b"""
}


        // lone
::OUT{$0xA [label]:Type< String >}::VALIDATE{ASSERT len( $0xA )>- 1&& !( $0xA [0] in["x" ,"y"] )OR RETRY (2),
ASSERT 1-1==0}}}`;

const TIDY = `// Head

@ROOT 0xFF {
  ::CTX { $0xN: -1, k: "a  b" } // why
  §ACT 0x1 {
    ::EXEC<PYTHON> {
      if $0xN:
          // note
          return """a  \n        b"""
    }

    // lone
    ::OUT { $0xA [label]: Type<String> }
    ::VALIDATE {
      ASSERT len($0xA) > -1 && !($0xA[0] in ["x", "y"]) OR RETRY(2)
      ASSERT 1 - 1 == 0
    }
  }
}
`;

test('fmt lays a file out in one style, and neither that nor @ for § changes its fingerprint', async () => {
  const rig = new Rig({ 'p.ae': UNTIDY, 'windows.ae': UNTIDY.replaceAll('\n', '\r\n'), 'broken.ae': '§ROOT {' });
  expect(await rig.assay('pipeline', 'fmt', '--check', 'p.ae')).toMatchObject({
    code: 1,
    stdout: 'Would format p.ae.\n',
  });
  expect([(await rig.assay('pipeline', 'fmt', 'p.ae', 'broken.ae')).code, rig.read('p.ae')]).toEqual([1, UNTIDY]);
  await rig.ok('pipeline', 'fmt', 'p.ae', 'windows.ae');
  expect([rig.read('p.ae'), rig.read('windows.ae')]).toEqual([TIDY, TIDY.replaceAll('\n', '\r\n')]);
  expect((await rig.start(['pipeline', 'fmt', '-'], { input: UNTIDY }).done).stdout).toBe(TIDY);
  const fingerprint = async (source) => (await run(rig, source)).log.sys.root_fingerprint;
  expect(await fingerprint(TIDY.replaceAll('§', '@'))).toBe(await fingerprint(UNTIDY.replaceAll('@', '§')));
});

test('the examples are formatted, and wherever a comment is put, formatting keeps it and settles', () => {
  for (const source of EXAMPLES) expect(formatPipeline(source)).toBe(source);
  const property = fc.property(fc.constantFrom(TIDY, ...EXAMPLES), fc.nat(), (source, place) => {
    const gaps = [...source.matchAll(/(?<=^ *(?:[§@]\w+|::(?!EXEC)|ASSERT|\} \|)[^"\n]*) |(?<=^ {0,4}\})$/gm)];
    const { index } = gaps[place % gaps.length];
    const formatted = formatPipeline(`${source.slice(0, index)} // MARK\n${source.slice(index)}`);
    expect([formatted.includes('// MARK'), formatPipeline(formatted)]).toEqual([true, formatted]);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('the TextMate grammar knows every word, and finds the end of every body', async () => {
  await oniguruma.loadWASM(readFileSync(join(ROOT, 'node_modules/vscode-oniguruma/release/onig.wasm')));
  const onigLib = Promise.resolve(oniguruma);
  const own = JSON.parse(readFileSync(join(ROOT, 'editors/vscode/aether.tmLanguage.json'), 'utf8'));
  const registry = new textmate.Registry({
    onigLib,
    loadGrammar: async (scope) => (scope === own.scopeName ? own : null),
  });
  const grammar = await registry.loadGrammar(own.scopeName);
  const scopesIn = (source) => {
    let stack = textmate.INITIAL;
    const tokens = source.split('\n').flatMap((line) => {
      const read = grammar.tokenizeLine(line, stack);
      stack = read.ruleStack;
      return read.tokens.map(({ startIndex, endIndex, scopes }) => [line.slice(startIndex, endIndex), scopes.at(-1)]);
    });
    expect(stack.depth).toBe(1);
    return Object.fromEntries(tokens);
  };
  for (const type of TYPE_NAMES) expect(scopesIn(type)[type]).toBe('support.type.aether');
  for (const name of LANGUAGES)
    expect(scopesIn(`::EXEC<${name}> { "}" {} }`)[name]).toBe('storage.type.language.aether');
  expect(Object.assign({}, ...EXAMPLES.map(scopesIn))).toMatchObject({
    '§ACT': 'keyword.control.block.aether',
    '@MAP': 'keyword.control.block.aether',
    '@end': 'keyword.control.block.aether',
    '::FAILED': 'keyword.other.section.aether',
    '@std.math.sum': 'entity.name.function.intent.aether',
    $0xTICKET: 'variable.other.address.aether',
    RETRY: 'keyword.control.aether',
    '    import hmac': 'meta.embedded.block.python',
  });
});

test('check catches a misspelt module or operation, before any module is built', async () => {
  const rig = new Rig();
  cpSync(join(ROOT, 'examples/together'), rig.dir, { recursive: true });
  const [, name, op] = /MODULE> \{ (\w+)\.(\w+)/.exec(rig.read('links.ae'));
  const call = (id, target) => act(id, target, { language: 'MODULE', inputs: '$0xIN: 1' });
  rig.write({ 'p.ae': root(call('A', `${name}.${op}`), call('B', `${name}s.${op}`), call('C', `${name}.${op}s`)) });
  const { valid, faults } = await rig.json('pipeline', 'check', 'p.ae');
  expect([valid, ...faults.map(({ code, hint }) => [code, hint])]).toEqual([
    false,
    ['unknown-module', `Did you mean "${name}"?`],
    ['unknown-operation', `Did you mean "${op}"?`],
  ]);
});
