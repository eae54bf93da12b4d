import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConformance } from '../../src/modules/formats/conformance.ts';
import { parseInterface } from '../../src/modules/formats/interface.ts';
import { parseWiring } from '../../src/modules/formats/wiring.ts';
import { graft } from '../../src/modules/read/graft.ts';
import { takeSnapshot } from '../../src/modules/read/snapshot.ts';
import { runCase } from '../../src/modules/run/cases.ts';
import { generate } from '../../src/modules/run/generate.ts';
import { Schemas } from '../../src/modules/run/validate.ts';
import { countLines } from '../../src/modules/verify/size.ts';
import { Rig } from '../support/rig.ts';
import {
  build,
  byCases,
  byTests,
  cases,
  doubles,
  face,
  json,
  manifest,
  object,
  wiring,
  workspaceOf,
} from './workspace.ts';

const source = (text) => ({ file: 'f.json', bytes: Buffer.from(text) });
const folderOf = (files) =>
  new Map(
    Object.entries(files).map(([path, text]) => [
      path.replace('modules/m/', ''),
      { bytes: Buffer.from(text), executable: false },
    ]),
  );
const snapshotOf = (files, heldout = {}) =>
  takeSnapshot({
    folder: 'modules/m',
    files: folderOf(byCases('m', files)),
    heldoutFolder: 'heldout/m',
    heldout: folderOf(heldout),
  });

test('a commented header, CRLF and a byte-order mark all read as the clean file does', async () => {
  const clean = { ...workspaceOf({ a: {}, b: {} }), 'heldout/a/conformance.json': cases(doubles(7)) };
  clean['wiring.toml'] += '\n[[edge]]\nfrom = "a.double"\nto = "b.double"\nwhy = "twice"\n';
  const rig = new Rig(clean);
  await build(rig);
  const expected = [await build(rig), await rig.json('module', 'graph')];
  expect(expected[1].edges).toMatchObject([
    { from: { name: 'a', op: 'double' }, shownBy: { file: 'wiring.toml', line: 9 } },
  ]);
  const saved = (change) =>
    Object.fromEntries(Object.entries(clean).map(([path, text]) => [path, path.endsWith('.js') ? text : change(text)]));
  for (const change of [
    (text) => text.replace(/^\[\[\w+\]\]$/gm, '$& # first'),
    (text) => text.replaceAll('\n', '\r\n'),
    (text) => `\ufeff${text}`,
  ]) {
    rig.write(saved(change));
    expect([await build(rig), await rig.json('module', 'graph')]).toEqual(expected);
  }
});

test('a malformed file gets its path, line and cause', async () => {
  const rig = new Rig(workspaceOf({ m: { 'interface.json': '{\n  "name": "m",\n  "operations": {,}\n}\n' } }));
  const inModule = await rig.assay('module', 'build');
  expect(inModule.code).toBe(1);
  expect(inModule.stdout).toContain('modules/m/interface.json is not valid JSON: Unexpected token Comma found.');
  expect(inModule.stdout).toContain('--> modules/m/interface.json:3:18');
  rig.write({ 'wiring.toml': '[[node]]\nname = "m"\nmodul = "modules/m"\n' });
  const inWiring = await rig.assay('module', 'build');
  expect(inWiring.code).toBe(1);
  expect(inWiring.stderr).toMatch(/unknown key "modul".*--> wiring.toml:3:1.*Did you mean "module"/s);
});

test.each([
  ['module.toml', manifest('m', { limits: 'max_lco = 5' }), 11, 'unknown key "max_lco"'],
  ['module.toml', manifest('m', { limits: 'max_loc = "5"' }), 11, 'limits.max_loc must be a'],
  ['module.toml', manifest('m', { contract: '' }), 3, 'contract needs tests or conformance'],
  ['module.toml', manifest('m', { impl: 'files = ["run.js]' }), 9, 'not valid TOML'],
  ['interface.json', '{"operations": {\n"double": {\n"out": {"type": "int"}}}}', 3, 'out.type must be one of'],
  ['interface.json', '{"operations": {"double": {}},\n"impure": ["time"]}', 2, 'must be one of: clock, random'],
  ['interface.json', '{"operations": {"double": {\n"output": {}}}}', 2, 'unknown key "output"'],
  ['conformance.json', '{"cases": [{"op": "double",\n"gives": 4}]}', 2, 'unknown key "gives"'],
  ['interface.json', '', 1, 'not valid JSON'],
  ['interface.json', '['.repeat(500) + ']'.repeat(500), 1, 'nests more than 100 deep'],
  ['conformance.json', '{"cases": [\n{"op": "double"},\n{"op": "double", "expct": 1}]}', 3, 'unknown key "expct"'],
  ['conformance.json', '{"cases": [\n{"op": "doubel"}]}', 2, 'no operation "doubel"'],
  ['conformance.json', '{"cases": [{"op": "double",\n"expect": 1,\n"expectError": "E"}]}', 3, 'not both'],
  [
    'conformance.json',
    '{"properties": [{"name": "p", "op": "double", "must": [\n{"equal": ["out.n", "four"]}]}]}',
    2,
    '"four" starts at none of: in, out',
  ],
])('%s: fault %#', (file, text, line, cause) => {
  expect(snapshotOf({ [file]: text }).faults).toMatchObject([
    { at: { file: `modules/m/${file}`, line }, message: expect.stringContaining(cause) },
  ]);
});

test('a fault in a held-out file is for a person only', () => {
  expect(snapshotOf({}, { 'conformance.json': '{"cases": [secret' }).faults).toMatchObject([{ audience: 'person' }]);
});

test('any bytes in any file give a snapshot or a fault', () => {
  const names = ['module.toml', 'interface.json', 'conformance.json'];
  const spliced = fc.tuple(fc.constantFrom(...names), fc.nat(300), fc.nat(30), fc.oneof(fc.string(), fc.json()));
  const property = fc.property(spliced, ([name, at, cut, insert]) => {
    const text = byCases('m')[`modules/m/${name}`];
    const reading = snapshotOf({ [name]: text.slice(0, at) + insert + text.slice(at + cut) });
    return 'ids' in reading || reading.faults.every(({ message }) => message.includes('modules/m/'));
  });
  fc.assert(property, { seed: 5, numRuns: 400 });
});

test('each id covers its own files, and prose is in neither', () => {
  const { ids } = snapshotOf({});
  const changed = (...args) => Object.keys(ids).filter((key) => snapshotOf(...args).ids[key] !== ids[key]);
  expect(changed({ 'behavior.md': 'Other words.' })).toEqual([]);
  expect(changed({ 'run.js': '' })).toEqual(['artifact']);
  expect(changed({ 'module.toml': manifest('m', { limits: 'max_loc = 9' }) })).toEqual(['contract']);
  expect(changed({ 'interface.json': face({}, { impure: ['clock'] }) })).toEqual(['contract']);
  expect(changed({ 'conformance.json': cases(doubles(3)) })).toEqual(['contract']);
  expect(changed({}, { 'conformance.json': cases(doubles(3)) })).toEqual(['contract']);
});

test('a key that starts with _ is a comment, unless a schema declares it', () => {
  const row = { _note: 'x', type: 'object', properties: { _why: 'x', _id: { type: 'integer' } } };
  const parsed = parseInterface(source(json({ _: 1, operations: { _todo: 'x', get: { out: row } } })));
  expect(parsed.operations).toEqual({
    get: { in: true, out: { type: 'object', properties: { _id: { type: 'integer' } } }, errors: [] },
  });
  const suite = parseConformance(source(cases({ _why: 'x', op: 'get', expect: { _id: 1, _note: 'x' } })), parsed);
  expect(suite.cases).toEqual([{ op: 'get', in: {}, expect: { _id: 1 } }]);
});

test.each([
  [{ expect: { a: [{ b: 1 }] } }, { a: [{ b: 1, c: 2 }], d: 3 }, undefined],
  [{ expect: { a: [1] } }, { a: [1, 2] }, 'out.a has length 2, not 1'],
  [{ expect: { a: null } }, {}, 'out.a is nothing, not null'],
  [{ expect: { a: {} } }, { a: [] }, 'out.a is [], not {}'],
  [{ expect: null }, 0, 'out is 0, not null'],
  [{ expectContains: { a: ['b', 'c'] } }, { a: 'ab' }, 'out.a lacks "c"'],
  [{ expectNotContains: { a: ['b'] } }, { a: 'ab' }, 'out.a holds "b"'],
  [{ expectNotContains: { a: ['b'] } }, {}, 'out.a is nothing, not a string'],
  [{ expectError: 'E' }, 1, 'expected the error E, got an output'],
])('case %j against %j', async (one, out, what) => {
  const trial = { schemas: new Schemas({ operations: {} }), ask: async () => ({ kind: 'out', out }) };
  expect((await runCase({ op: 'x', in: {}, ...one }, trial))?.what).toBe(what);
});

test.each([
  { type: 'string', minLength: 3, maxLength: 5 },
  { type: 'string', pattern: '^[A-Z]{2}-\\d+$' },
  { type: 'number', exclusiveMinimum: 0, maximum: 1 },
  { type: 'integer', minimum: 5000, multipleOf: 7 },
  { type: 'array', items: { type: 'integer' }, minItems: 2, uniqueItems: true },
  { type: 'array', prefixItems: [{ const: 1 }, { type: ['string', 'null'] }] },
  { allOf: [object({ a: { type: 'integer' } }), object({ b: { enum: ['x', 'y'] } })] },
  { oneOf: [object({ a: { type: 'string' } }), { type: 'integer' }] },
  { type: 'object', additionalProperties: { type: 'integer' } },
  {
    $ref: '#/$defs/tree',
    $defs: {
      tree: object({ n: { type: 'integer' }, kids: { type: 'array', maxItems: 2, items: { $ref: '#/$defs/tree' } } }),
    },
  },
])('inputs are generated for %j', (schema) => {
  const schemas = new Schemas({ operations: { op: { in: schema } } });
  const inputs = (seed) => generate(schema, 40, seed, (value) => !schemas.complaint('op', 'in', value));
  expect(inputs('a')).toHaveLength(40);
  expect(new Set(inputs('a').map(json)).size).toBeGreaterThan(10);
  expect(inputs('a')).toEqual(inputs('a'));
  expect(inputs('a')).not.toEqual(inputs('b'));
});

test('with wiring that is refused nothing is built, and the graph says what it left out', async () => {
  const edge = (from, to, more = '') => `[[edge]]\nfrom = "${from}"\nto = "${to}"\n${more}\n`;
  const edges =
    edge('m', 'm') + edge('m.doubel', 'm') + edge('m', 'nobody') + edge('m.double', 'm.double', 'take = "n"');
  const rig = new Rig({
    ...byCases('m'),
    ...byCases('loose'),
    'wiring.toml': wiring('m', 'gone')['wiring.toml'] + edges,
  });
  const { code, stdout } = await rig.assay('module', 'build', '--json');
  expect([code, JSON.parse(stdout).modules]).toEqual([1, []]);
  expect(JSON.parse(stdout).wiring.map(({ code, at }) => [code, at.line])).toEqual([
    ['missing-module', 5],
    ['missing-operation', 12],
    ['missing-module', 16],
    ['edge-misfit', 20],
  ]);
  const { nodes, edges: drawn, leftOut } = await rig.json('module', 'graph');
  expect(nodes).toMatchObject([{ name: 'm', state: 'unjudged', shownBy: { line: 1 }, size: { lines: 1 }, live: null }]);
  expect(drawn).toHaveLength(1);
  expect(leftOut.map(({ what }) => what)).toEqual([
    'node gone',
    'edge m.doubel -> m',
    'edge m -> nobody',
    'edge m.double -> m.double',
    'folder modules/loose',
  ]);
});

test.each([
  ['a.js', '// one\n\n/* two\n three */\nlet a = 1; // four\n', 1],
  ['a.js', "let a = '/*';\nlet b = `\n// text\n`;\n", 4],
  ['a.js', '/* c */ let a;\nif (a) a++;\nfor (let i = 0; i < 1; i++) f(i);\n', 3],
  ['a.js', 'a(); b(); c();\n', 3],
  ['a.js', 'a()\rb()\u2028c()', 3],
  ['a.js', `${Array(500).fill('a()').join(',')};\n`, 500],
  ['a.js', `let a = '${'x'.repeat(5988)}';\n`, 100],
  ['a.js', `let a; // ${'x'.repeat(500)}\n`, 1],
  ['a.py', '# one\n\nx = "#"  # two\nif x: y = 1\n', 2],
  ['a.py', 'a = 1; b = 2; c = 3\n', 3],
  ['a.sh', `# one\nls\n${'a;'.repeat(99)}a\n`, 101],
])('size of %s %#', async (path, code, lines) => {
  expect(await countLines(path, code)).toBe(lines);
});

test('an agent may name another entry only where cases will call it', () => {
  const codesAfterMoving = (make, contract) => {
    const impl = 'files = ["*.js"]\ntoolchain = "toolchain.json"';
    const own = { 'module.toml': manifest('m', { contract, impl }), 'toolchain.json': '{}' };
    const stock = { folder: 'modules/m', files: folderOf(make('m', own)), heldout: new Map() };
    const offered = folderOf({ 'run.js': '', 'other.js': '', 'toolchain.json': json({ entry: 'other.js' }) });
    return graft(stock, takeSnapshot(stock).manifest, offered).faults?.map(({ code }) => code);
  };
  expect(codesAfterMoving(byTests, 'tests = ["tests/**"]')).toEqual(['entry-changed']);
  expect(codesAfterMoving(byCases)).toBeUndefined();
});

test('keys of another tool are passed over where they could decide nothing', () => {
  const { faults, toolchain } = snapshotOf({
    'module.toml': `${manifest('m', { impl: 'files = ["run.js"]\ntoolchain = "toolchain.json"' })}[meta]\nowner = "us"\n`,
    'interface.json': face({ double: { idempotent: true } }, { license: 'MIT' }),
    'toolchain.json': json({ network: 'none', cpus: 1, pids: 9 }),
    'conformance.json': json({ version: 2, cases: [{ ...doubles(2), note: 'Even.' }] }),
  });
  expect([faults, toolchain.limits.processes]).toEqual([undefined, 9]);
  const node = '[workspace]\nname = "w"\n[[node]]\nname = "m"\nmodule = "m"\n';
  const wired = (more) => parseWiring(Buffer.from(node + more));
  expect(wired('note = "core"\nwhy = "x"\n[[edge]]\nfrom = "m"\nto = "m"\nlabel = "x"').edges).toHaveLength(1);
  expect(() => wired('modul = "m"')).toThrow(expect.objectContaining({ hint: 'Did you mean "module"?' }));
});

test.each([
  ['name = "m"', 'name\u00a0= "m"', 'no-break space'],
  ['name = "m"', '\u200bname = "m"', 'invisible character'],
  ['name = "m"', 'name = “m”', 'curly quotes'],
  ['\n', '\r', 'CR alone'],
])('a TOML fault that is hard to see is named: %#', (clean, saved, cause) => {
  const { faults } = snapshotOf({ 'module.toml': manifest('m').replaceAll(clean, saved) });
  expect(faults).toMatchObject([{ hint: expect.stringContaining(cause) }]);
});
