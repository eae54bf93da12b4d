import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PYTHON, Rig, ROOT } from '../support/rig.ts';
import { act, js, map, root, run } from './support.ts';

const CONDA = join(ROOT, 'node_modules/.cache/conda-python');

/** Returns its folder of packages. */
function makeVenv(rig, python) {
  execFileSync(python, ['-m', 'venv', '--without-pip', '.venv'], { cwd: rig.dir, env: rig.env });
  return `.venv/lib/${readdirSync(join(rig.dir, '.venv/lib'))[0]}/site-packages`;
}

test("a node at any level imports the project's packages, cannot change them, and is cached until they change", async () => {
  const rig = Rig.repo({
    'node_modules/twice/index.js': 'module.exports = (n) => n * require("@scope/factor");',
    'node_modules/@scope/factor/index.js': 'module.exports = 2;',
    'node_modules/dice/index.js': 'module.exports = () => Math.random();',
    'node_modules/modern/package.json': '{"type": "module", "exports": {"import": "./main.js"}}',
    'node_modules/modern/main.js': 'export const word = "modern";',
    'jobs/local.js': 'module.exports = "local";',
  });
  const packages = makeVenv(rig, PYTHON);
  rig.write({ [`${packages}/thrice.py`]: 'def of(n): return n * 3' });
  const source = root(
    js('TWICE', 'return require("twice")(4)'),
    js('MODERN', 'return (await import("modern")).word'),
    js('DICE', 'return require("dice")()'),
    js('SEES', 'return [require("twice")(1), require("./local.js"), (await import("./local.js")).default]', {
      safety: 'l1',
    }),
    js('BLIND', 'return require("./local.js")'),
    act('THRICE', 'import thrice\nreturn thrice.of(4)'),
    act('HOST', 'import thrice\nreturn thrice.of(1)', { safety: 'l4' }),
  );
  const inJobs = async () => {
    rig.write({ 'jobs/p.ae': source });
    const { stdout } = await rig.assay('-C', 'jobs', 'pipeline', 'run', 'p.ae', '--cache', '--safety', 'l4', '--json');
    const { ledger, trace } = JSON.parse(stdout);
    return { ledger, cached: trace.filter(({ cached }) => cached).map(({ node }) => node) };
  };
  const { $0xDICE, ...first } = (await inJobs()).ledger;
  expect(first).toEqual({
    $0xTWICE: 8,
    $0xMODERN: 'modern',
    $0xSEES: [2, 'local', 'local'],
    $0xTHRICE: 12,
    $0xHOST: 3,
  });
  expect((await inJobs()).cached).toEqual(['0xTWICE', '0xMODERN', '0xTHRICE']);
  rig.write({
    'node_modules/@scope/factor/index.js': 'module.exports = 5;',
    [`${packages}/thrice.py`]: 'def of(n): return 0',
  });
  expect(await inJobs()).toMatchObject({ ledger: { $0xTWICE: 20, $0xTHRICE: 0 }, cached: ['0xMODERN'] });

  const write = (name, path) => act(name, `import os, thrice\nos.mkdir(${path})\nreturn 1`, { safety: 'l2' });
  const writers = root(
    write('JS', '"node_modules/x"'),
    write('PY', `"${packages}/x"`),
    write('MOUNT', 'thrice.__file__ + "x"'),
  );
  const { node } = await run(rig, writers + root(write('NEW', '"venv"')));
  for (const name of ['JS', 'PY', 'MOUNT']) expect(node[name].output.error).toContain('Read-only file system');
  expect(node.NEW.output.error).toContain('It made venv, which needs --safety l3');
});

test("conda's Python works, from PATH and behind a virtual environment, and a linked node_modules is not followed", async () => {
  const rig = new Rig();
  symlinkSync(rig.folder('elsewhere', { 'mine/index.js': 'module.exports = 1' }), join(rig.dir, 'node_modules'));
  const source = root(
    act('PY', 'import os\nreturn [sys.base_prefix, hasattr(os, "fork")]'),
    js('JS', 'return require("mine")'),
  );
  const onPath = await run(rig, source, [], { PATH: `${CONDA}/bin:${rig.env.PATH}` });
  expect([onPath.value.PY, onPath.status.JS]).toEqual([[CONDA, true], 'EXEC_ERROR']);
  makeVenv(rig, `${CONDA}/bin/python3`);
  expect((await run(rig, source)).value.PY).toEqual([CONDA, true]);
});

test('numpy and pandas values, dates and decimals convert, and what cannot is named with its fix', async () => {
  const cases = {
    'np.array([[1, 2]]), np.int64(2**62), np.float32(0.5), np.bool_(True), {np.int8(1): np.str_("a")}': [
      [[1, 2]],
      2 ** 62,
      0.5,
      true,
      { 1: 'a' },
    ],
    'date(2026, 3, 2), datetime(2026, 3, 2, 4, 5), {date(2026, 3, 2): Decimal("19.90")}': [
      '2026-03-02',
      '2026-03-02T04:05:00',
      { '2026-03-02': 19.9 },
    ],
    'frame.k.astype("category").unique(), frame.columns': [
      ['a', 'b'],
      ['k', 'n', 'at'],
    ],
    'frame[frame.n > 1]': [{ k: 'b', n: 2, at: '2026-03-02T00:00:00' }],
    'frame.groupby("k")[["n"]].sum(), frame.groupby("k").n.sum(), frame.n': [
      [
        { k: 'a', n: 1 },
        { k: 'b', n: 2 },
      ],
      { a: 1, b: 2 },
      [1, 2],
    ],
    'frame["at"].values': ['2026-03-02T00:00:00', '2026-03-02T00:00:00'],
    'frame.assign(n=[1, None])': /result\[1\]\["n"\] is NaN\. Fill it in/,
    'np.array([1, np.inf])': /result\[1\] is Infinity/,
    '{"a": [float("nan")]}': /result\["a"\]\[0\] is NaN/,
    'Decimal("NaN")': /result is NaN/,
    '[pd.NaT]': /result\[0\] is NaT/,
    'pd.Series([1, None], dtype="Int64")': /result\[1\] is <NA>/,
    'np.array(["NaT"], dtype="datetime64[D]")': /result\[0\] is NaT/,
    'np.array([1], dtype="timedelta64[ns]")': /timedelta64 .* It is at result\[0\]\. Divide it/,
    'pd.Series([1, 2], index=["a", "a"])': /has the key "a" twice/,
    'frame.groupby(["k", "n"]).size()': /has the key \('a', 1\).*reset_index/,
  };
  const prelude = `import numpy as np
import pandas as pd
from datetime import date, datetime
from decimal import Decimal
frame = pd.DataFrame({"k": ["a", "b"], "n": [1, 2], "at": pd.Timestamp("2026-03-02")})`;
  const source = root(
    act('CODE', `return ${JSON.stringify([...Object.keys(cases), 'np.random.rand()', 'np.random.rand()'])}`),
    map('ALL', '$0xCODE', `${prelude}\nreturn eval($0xX)`).replace('  ::OUT', '::FAILED { $0xBAD } ::OUT'),
    act('EXACT', 'import decimal\nreturn decimal.Decimal("0.1000000000000000000001")'),
    js('DATES', 'return { when: new Date(0), never: new Date("x") }'),
  );
  const { value, node, stdout } = await run(new Rig(), source, ['--max-parallel', '1']);
  for (const [index, [code, expected]] of Object.entries(cases).entries()) {
    const found = value.BAD.find(({ item }) => item === code)?.error ?? value.ALL[index];
    expect.soft(found, code).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected);
  }
  expect(value.ALL.at(-1)).not.toBe(value.ALL.at(-2));
  expect(stdout).toContain('"$0xEXACT": 0.1000000000000000000001');
  expect(node.DATES.output.error).toContain('an invalid Date, which JSON cannot. It is at "never".');
});
