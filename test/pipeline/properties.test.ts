import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runPipelineIn } from '../../src/compose.ts';
import { checkPipeline } from '../../src/pipeline/check.ts';
import { expandPipeline } from '../../src/pipeline/syntax/expand.ts';
import { parseProgram } from '../../src/pipeline/syntax/parse.ts';
import { Source } from '../../src/pipeline/syntax/source.ts';
import { elementsOf, fromJson, toJson } from '../../src/pipeline/value.ts';
import { Rig, ROOT } from '../support/rig.ts';
import { act, handler, map, root, run } from './support.ts';

const seed = 20261231;
const FOLDER = join(ROOT, 'examples/pipelines');
const EXAMPLES = readdirSync(FOLDER)
  .filter((name) => /\.a[es]$/.test(name))
  .map((name) => readFileSync(join(FOLDER, name), 'utf8'));
const PIECES =
  '{ } " \' ` """ f"{ ${ $( (( <<E \\ // /* / # \n ( [ $0xA 0x1 §ACT §ROOT ::EXEC<JS> ::EXEC<SHELL> @end | ! \ud800 \0'.split(
    ' ',
  );

test('the parser never crashes: any text is valid, or has a fault with a place', async () => {
  const edit = fc.tuple(fc.nat(), fc.nat(20), fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'binary' })));
  const mangled = fc
    .tuple(fc.constantFrom(...EXAMPLES), fc.array(edit, { minLength: 1, maxLength: 4 }))
    .map(([source, edits]) =>
      edits.reduce(
        (text, [at, cut, piece]) =>
          text.slice(0, at % (text.length + 1)) + piece + text.slice((at % (text.length + 1)) + cut),
        source,
      ),
    );
  const soup = fc
    .tuple(fc.constantFrom('PYTHON', 'JS', 'SHELL', 'TEXT'), fc.array(fc.constantFrom(...PIECES)))
    .map(([language, pieces]) => root(act('A', pieces.join(''), { language })));
  await fc.assert(
    fc.asyncProperty(fc.oneof(mangled, soup, fc.string({ unit: 'binary' })), async (source) => {
      const { valid, faults } = await checkPipeline(source);
      expect(valid || faults.some(({ severity }) => severity === 'error')).toBe(true);
      for (const { at } of faults) expect(at.line).toBeLessThanOrEqual(source.split(/\r\n?|\n/).length);
    }),
    { seed, numRuns: 2000 },
  );
});

test('a value keeps its integers, and a list splits into its elements', () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.bigInt(), fc.stringMatching(/^["\\,[\]\d]*$/));
  fc.assert(
    fc.property(fc.array(value), (list) => {
      const json = toJson(list);
      expect(elementsOf(json)).toEqual(list.map(toJson));
      expect(toJson(fromJson(json))).toBe(json);
    }),
    { seed, numRuns: 500 },
  );
});

// Each is a body that reads `from`, as lines with their own indentation.
const BODIES = [
  [
    '',
    (from) => [
      `total = len(str(${from}))`,
      'for i in range(3):',
      '    if i:',
      '        total += i',
      '',
      'return total',
    ],
  ],
  ['python', (from) => ['// a } note', `return f"""{${from}} }}`, '   kept', '"""']],
  ['js', (from) => [`return [${from}, \`}`, '  `, "\\""] // }']],
  ['', (from) => [`return {}[str(${from})]`]],
];

const shortProgram = fc
  .array(
    fc.record({
      body: fc.constantFrom(...BODIES),
      from: fc.nat(),
      listed: fc.boolean(),
      margin: fc.constantFrom('', '  ', '\t', '        '),
      intent: fc.constantFrom('std.proc.transform', 'std.io.read', 'acme.step'),
      assertion: fc.constantFrom(
        '',
        '| ASSERT !null && -1 < 0',
        '| ASSERT false OR WARN\n| ASSERT "}" OR RETRY',
        '| ASSERT 0 OR HALT',
      ),
    }),
    { minLength: 1, maxLength: 6 },
  )
  .chain((steps) => fc.tuple(fc.constant(steps), fc.string({ unit: 'grapheme' })))
  .map(([steps, text]) => {
    const lines = steps.map(({ body: [language, write], from, listed, margin, intent, assertion }, index) => {
      const source = `$0xV${from % (index + 1)}`;
      const code = write(source).map((line) => margin + line);
      return `$0xV${index + 1}: JSON = @${intent}${listed ? `(${source})` : ''} ${language} {\n${code.join('\n')}\n} ${assertion}`;
    });
    return `@pipeline\n::CTX { $0xV0: ${JSON.stringify(text)} }\n${lines.join('\n')}\n@end`;
  });

test('.as and its expansion hold the same code', () => {
  const codeIn = (text) => parseProgram(new Source(text, 'p')).roots[0].nodes.map(({ code }) => code.text);
  fc.assert(
    fc.property(shortProgram, (source) => {
      expect(codeIn(expandPipeline(source))).toEqual(codeIn(source));
    }),
    { seed, numRuns: 300 },
  );
});

test('.as and its expansion give one root hash', async () => {
  const project = await new Rig().project();
  const logOf = async (source) => (await runPipelineIn(project, source)).log;
  let completed = 0;
  await fc.assert(
    fc.asyncProperty(shortProgram, async (source) => {
      const [short, long] = await Promise.all([logOf(source), logOf(expandPipeline(source))]);
      expect([long.sys.root_fingerprint, long.ledger]).toEqual([short.sys.root_fingerprint, short.ledger]);
      completed += short.telemetry.nodes_executed;
    }),
    { seed, numRuns: 12 },
  );
  expect(completed).toBeGreaterThan(12);
});

const KINDS = [
  (name, a, b) => act(name, `return list({str(${a})[:9], str(${b})[:9], "x", "y"})`),
  (name, a, b) => act(name, `return [${a}, ${b}].flat().slice(0, 4)`, { language: 'JS' }),
  (name, a, b) => map(name, a, `return [$0xX, len(str(${b}))]`),
  (name, a) =>
    map(name, a, 'if (typeof $0xX !== "number") throw new Error(String($0xX)); return $0xX + 1', { language: 'JS' }),
  (name, a, b) => act(name, `return [${a}]`, { condition: `${b} && len(${b}) > 3` }),
];

test('any --max-parallel, cached or not, gives one root hash', async () => {
  const project = await new Rig().project();
  const program = fc
    .array(fc.tuple(fc.constantFrom(...KINDS), fc.nat(), fc.nat()), { minLength: 4, maxLength: 10 })
    .map((steps) => {
      const nodes = steps.map(([kind, a, b], index) =>
        kind(`V${index + 1}`, `$0xV${a % (index + 1)}`, `$0xV${b % (index + 1)}`),
      );
      return root(act('V0', 'return [1, 2, 3, 4]'), ...nodes.reverse(), handler('H', '', 'return $0xFAILURES'));
    });
  await fc.assert(
    fc.asyncProperty(program, fc.integer({ min: 2, max: 6 }), async (source, maxParallel) => {
      const logs = [];
      for (const options of [{ maxParallel: 1 }, { maxParallel, cache: true }, { maxParallel: 2, cache: true }]) {
        logs.push((await runPipelineIn(project, source, options)).log);
      }
      expect(new Set(logs.map(({ sys }) => sys.root_fingerprint)).size).toBe(1);
      expect(logs[2].trace[0].cached).toBe(true);
    }),
    { seed, numRuns: 6 },
  );
});

test('a file with a byte-order mark, CRLF, tabs or accents runs as the clean one does', async () => {
  const clean = `// Prix à payer
§ROOT 0xFF {
    ::CTX { $0xNAME: "Zoë", clé: "café" }
    §ACT 0xA {
        ::EXEC<PYTHON> {
            déjà = """a
            b"""
            if $0xNAME:
                return [déjà, $0xNAME]
        }
        ::OUT { $0xA: Type<List> }
        ::VALIDATE { ASSERT len(clé) == 4 OR HALT }
    }
    §ACT 0xB {
        ::EXEC<SHELL> {
            cat <<EOF
            $0xNAME, ça va
            EOF
        }
        ::OUT { $0xB: Type<Map> }
    }
}
`;
  const rig = new Rig();
  const [plain, windows, tabbed] = [
    await run(rig, clean),
    await run(rig, `\ufeff${clean.replaceAll('\n', '\r\n')}`, [], {}, 'prix é.ae'),
    await run(rig, clean.replaceAll('    ', '\t')),
  ];
  expect([plain.value.A, plain.value.B.stdout]).toEqual([['a\nb', 'Zoë'], 'Zoë, ça va']);
  expect([windows.log.ledger, tabbed.log.ledger]).toEqual([plain.log.ledger, plain.log.ledger]);
  expect(windows.log.sys.root_fingerprint).toBe(plain.log.sys.root_fingerprint);
  rig.write({ 'p.ae': Buffer.from(clean, 'latin1') });
  expect((await rig.json('pipeline', 'run', 'p.ae')).error.message).toBe('p.ae is not UTF-8 text.');
});
