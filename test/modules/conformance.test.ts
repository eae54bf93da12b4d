import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { build, cases, codesOf, DOUBLE, doubles, face, json, manifest, object, workspaceOf } from './workspace.ts';

const js = (body) => ({ 'run.js': `export const double = ({ n }) => { ${body} };\n` });
const python = (source) => ({ 'run.js': undefined, 'run.py': source });
const withToolchain = (toolchain) => ({
  'module.toml': manifest('m', { impl: 'files = ["run.*"]\ntoolchain = "toolchain.json"' }),
  'toolchain.json': json(toolchain),
});
const verdicts = (built) =>
  Object.fromEntries(Object.values(built).map((one) => [one.name, codesOf(one).join() || one.verdict]));

test('what an implementation answers is judged outside its process', async () => {
  const throws = "throw Object.assign(new Error('no'), { code: 'EBIG' });";
  const built = await build(
    new Rig(
      workspaceOf({
        exits: { 'run.js': `process.exit(0);\n${DOUBLE}` },
        exitsPy: python('import sys\nsys.exit(0)\n'),
        syntax: { 'run.js': 'export const = ;' },
        lacks: { 'run.js': 'export const triple = () => 1;' },
        schema: { ...js('return { n: String(n) };'), 'conformance.json': cases({ op: 'double', in: { n: 1 } }) },
        input: { 'conformance.json': cases({ op: 'double', in: { n: 'one' } }) },
        errors: {
          ...js(throws),
          'conformance.json': cases(
            { op: 'double', in: 'not even an object', expectError: 'EBIG' },
            { op: 'none', expectError: 'ENOOP' },
          ),
        },
        uncaught: { ...js('null.n;'), 'conformance.json': cases({ op: 'double', expectError: 'EUNCAUGHT' }) },
        noCases: { 'conformance.json': cases() },
        chatty: js("console.log('working'); return { n: n * 2, more: true };"),
        common: { 'run.js': 'module.exports = { double: async ({ n }) => ({ n: n * 2 }) };' },
        stuck: { ...js('for (;;);'), 'conformance.json': json({ timeoutMs: 50, cases: [doubles(1), doubles(2)] }) },
        peeks: { 'run.js': `import { readFileSync } from 'node:fs';\nreadFileSync('conformance.json');\n${DOUBLE}` },
      }),
    ),
  );
  expect(verdicts(built)).toEqual({
    exits: 'no-answer',
    exitsPy: 'no-answer',
    syntax: 'no-answer',
    lacks: 'missing-operation',
    schema: 'bad-output',
    input: 'bad-input',
    errors: 'admitted',
    uncaught: 'admitted',
    noCases: 'no-cases',
    chatty: 'admitted',
    common: 'admitted',
    stuck: 'over-limit',
    peeks: 'no-answer',
  });
  expect(built.schema.reasons[0].message).toContain('out.n must be integer');
  expect(built.peeks.reasons[0].detail).toContain('ENOENT');
});

test('any program that speaks JSON lines is a module', async () => {
  const shell = `#!/bin/sh
read -r _; echo '{"id": 1, "out": {"module": "m", "operations": ["double"]}}'
read -r _; echo "$ANSWER"`;
  const program = (answer) => ({
    ...withToolchain({ language: 'sh', entry: 'run.sh' }),
    'run.js': undefined,
    'run.sh': shell.replace('"$ANSWER"', `'${answer}'`),
  });
  const loop = `import json, sys
for line in sys.stdin:
    ask = json.loads(line)
    out = {"operations": ["double"]} if ask["op"] == "__describe" else {"n": ask["in"]["n"] * 2}
    print(json.dumps({"id": ask["id"], "out": out}))`;
  const rig = new Rig(
    workspaceOf({
      right: program('{"id": 2, "out": {"n": 4}}'),
      stale: program('{"id": 1, "out": {"n": 4}}'),
      noise: program('four'),
      loop: python(loop),
    }),
  );
  expect(verdicts(await build(rig))).toEqual({
    right: 'admitted',
    stale: 'no-answer',
    noise: 'no-answer',
    loop: 'admitted',
  });
});

test('properties run on seeded inputs, and one that never ran fails', async () => {
  const property = (more) => ({ 'conformance.json': json({ properties: [{ name: 'p', op: 'double', ...more }] }) });
  const lawful = property({
    calls: [{ as: 'again', op: 'double', in: { n: { $: 'in.n' } } }],
    must: [
      { equal: ['again.n', 'out.n'] },
      { atMost: ['out.n', 2000] },
      { notEqual: ['out.n', 1] },
      { count: ['out', 1] },
    ],
  });
  const big = "throw Object.assign(new Error('no'), { code: 'EBIG' });";
  const rig = new Rig(
    workspaceOf({
      holds: lawful,
      declines: { ...lawful, ...js(`if (n > 0) ${big} return { n: n * 2 };`) },
      breaks: { ...lawful, ...js('return { n: n * 3 };') },
      idle: { ...lawful, ...js(big) },
      crashes: { ...lawful, ...js('if (n > 0) null.n; return { n: 0 };') },
      vacuous: property({ must: [{ equal: ['out.typo', 'in.typo'] }] }),
    }),
  );
  const built = await build(rig);
  expect(verdicts(built)).toEqual({
    holds: 'admitted',
    declines: 'admitted',
    breaks: 'property-failed',
    idle: 'property-never-ran',
    crashes: 'property-failed',
    vacuous: 'property-never-ran',
  });
  expect(built.breaks.reasons[0].message).toMatch(/out\.n is \d+, and must be at most 2000/);
  expect((await build(rig, 'breaks', '--force')).breaks.reasons).toEqual(built.breaks.reasons);
});

test('the clock and randomness are fixed unless impure names them', async () => {
  const now = { in: true, out: object({ year: { type: 'integer' }, noise: { type: 'string' } }) };
  const sources = {
    js: {
      'run.js': `import { randomUUID, randomBytes } from 'node:crypto';\n${DOUBLE}
export const now = () => ({ year: new Date().getFullYear(), noise: [Math.random(), randomUUID(), crypto.randomUUID(), randomBytes(4).toString('hex'), Date.now()].join() });`,
    },
    py: python(`import datetime, random, secrets, time, uuid
def double(request): return {"n": request["n"] * 2}
def now(_): return {"year": datetime.date.today().year, "noise": str([random.random(), random.Random().random(), uuid.uuid4(), secrets.token_hex(), time.time(), datetime.datetime.now(), hash("a")])}`),
  };
  const both = Object.entries(sources).flatMap(([name, files]) => [
    [name, { ...files, 'interface.json': face({ now }) }],
    [`${name}-impure`, { ...files, 'interface.json': face({ now }, { impure: ['clock', 'random'] }) }],
  ]);
  const rig = new Rig(workspaceOf(Object.fromEntries(both)));
  await rig.ok('module', 'build');
  const ask = async (name) => (await rig.json('module', 'call', `${name}.now`)).out;
  for (const name of Object.keys(sources)) {
    const [fixed, free] = [await ask(name), await ask(`${name}-impure`)];
    expect(fixed.year).toBe(2000);
    expect(await ask(name)).toEqual(fixed);
    expect(free.year).toBeGreaterThan(2020);
    expect(free.noise.slice(0, 15)).not.toBe(fixed.noise.slice(0, 15));
  }
});

test('a call is checked on its way in and on its way out', async () => {
  const body =
    "if (n > 9) throw Object.assign(new Error('\\x1b[2J too big'), { code: 'EBIG' }); if (n === 8) process.exit(0); return { n: n === 7 ? 'x' : n * 2 };";
  const rig = new Rig(workspaceOf({ m: js(body) }));
  await rig.ok('module', 'build');
  const code = async (...args) => (await rig.json('module', 'call', ...args)).error.code;
  expect(await code('m.double', '{"n": "2"}')).toBe('bad-input');
  expect(await code('m.double', '{"n": 7}')).toBe('bad-output');
  expect(await code('m.constructor')).toBe('ENOOP');
  expect(await code('m.double', '{"n": 8}')).toBe('EPROTOCOL');
  expect(await code('m.double', '{n: 2}')).toBe('usage');
  const thrown = await rig.assay('module', 'call', 'm.double', '{"n": 10}');
  expect([thrown.code, thrown.stderr]).toEqual([1, 'error: m.double threw EBIG: \\u{1b}[2J too big\n']);
  expect(JSON.parse((await rig.start(['module', 'call', 'm.double', '-'], { input: '{"n": 3}' }).done).stdout)).toEqual(
    { n: 6 },
  );
});

test('an integer that would be rounded is refused in a case, an input and an output', async () => {
  const ODD = '9007199254740993';
  const rig = new Rig(
    workspaceOf({
      m: python(`def double(request):\n    return {"n": ${ODD} if request["n"] == 1 else request["n"] * 2}\n`),
      offByOne: {
        ...js('return { n: 2 ** 53 };'),
        'conformance.json': `{"cases": [{"name": "${ODD}", "op": "double", "in": {"n": 1},\n "expect": {"n": ${ODD}}}]}`,
      },
    }),
  );
  const built = await build(rig);
  expect(verdicts(built)).toEqual({ m: 'admitted', offByOne: 'bad-file' });
  expect(built.offByOne.reasons[0].at).toMatchObject({ line: 2, column: 18 });

  const call = (n) => rig.json('module', 'call', 'm.double', `{"n": ${n}}`);
  expect((await call(2 ** 52)).out).toEqual({ n: 2 ** 53 });
  expect((await call(ODD)).error).toMatchObject({ code: 'usage', message: expect.stringContaining('2^53') });
  expect((await call(1)).error).toMatchObject({ code: 'EPROTOCOL', message: expect.stringContaining('2^53') });
});
