import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
export const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });

export const DOUBLE = 'export const double = ({ n }) => ({ n: n * 2 });\n';
export const DOUBLE_PY = 'def double(request):\n    return {"n": request["n"] * 2}\n';
export const SUM = 'export const double = ({ n }) => ({ n: n + n });\n';
export const WRONG = 'export const double = ({ n }) => ({ n: n * 3 });\n';

export function wiring(...names) {
  return { 'wiring.toml': names.map((name) => `[[node]]\nname = "${name}"\nmodule = "modules/${name}"\n`).join('\n') };
}

export function manifest(
  name,
  { contract = 'conformance = ["conformance.json"]', impl = 'files = ["run.*"]', limits = '' } = {},
) {
  return `[module]\nname = "${name}"\n[contract]\ninterface = ["interface.json"]\n${contract}\n[prose]\nfiles = ["behavior.md"]\n[impl]\n${impl}\n[limits]\n${limits}\n`;
}

export function face(operations = {}, more = {}) {
  const number = object({ n: { type: 'integer' } });
  return json({
    name: 'm',
    version: '1',
    operations: { double: { in: number, out: number, errors: ['EBIG'] }, ...operations },
    ...more,
  });
}

export const doubles = (n, name = `doubles ${n}`) => ({ name, op: 'double', in: { n }, expect: { n: n * 2 } });
export const cases = (...all) => json({ cases: all });

export function testFile(n, expected = n * 2, name = `doubles ${n}`) {
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { double } from '../run.js';

test('${name}', () => {
  assert.equal(double({ n: ${n} }).n, ${expected});
});
`;
}

/** The files of modules/NAME. One that is given as undefined is left out. */
export function inModule(name, files) {
  const present = Object.entries(files).filter(([, content]) => content !== undefined);
  return Object.fromEntries(present.map(([path, content]) => [`modules/${name}/${path}`, content]));
}

/** A module that doubles, judged by cases. */
export function byCases(name, files = {}) {
  return inModule(name, {
    'module.toml': manifest(name),
    'behavior.md': 'Doubles a number.\n',
    'interface.json': face(),
    'conformance.json': cases(doubles(2)),
    'run.js': DOUBLE,
    ...files,
  });
}

/** The same, judged by tests. */
export function byTests(name, files = {}, limits = '') {
  return byCases(name, {
    'module.toml': manifest(name, { contract: 'tests = ["tests/**"]\ntoolchain = ["toolchain.json"]', limits }),
    'conformance.json': undefined,
    'toolchain.json': json({ test: ['node', '--test', 'tests/'] }),
    'tests/double.test.js': testFile(2),
    ...files,
  });
}

/** One module for each entry, all wired. */
export function workspaceOf(modules, make = byCases) {
  const all = Object.entries(modules).map(([name, files]) => make(name, files));
  return Object.assign(wiring(...Object.keys(modules)), ...all);
}

/** Builds, and gives each module's result by its name. */
export async function build(rig, ...args) {
  const { modules, ...rest } = await rig.json('module', 'build', ...args);
  if (!modules) throw new Error(JSON.stringify(rest));
  return Object.fromEntries(modules.map((module) => [module.name, module]));
}

export const codesOf = (module) => module.reasons.map(({ code }) => code);
export const judged = (modules) => Object.values(modules).flatMap(({ name, cached }) => (cached ? [] : name));

/** Puts a script in front of the real bubblewrap. The function it returns says how often that ran since it was last asked. */
export function watchSandboxes(rig, script = '') {
  const marks = join(rig.base, 'marks');
  const bin = rig.folder('spy', { bwrap: `#!/bin/sh\nprintf . >> ${marks}\n${script}\nexec /usr/bin/bwrap "$@"\n` });
  chmodSync(join(bin, 'bwrap'), 0o755);
  rig.env.PATH = `${bin}:${rig.env.PATH}`;
  return () => {
    const count = existsSync(marks) ? readFileSync(marks).length : 0;
    rmSync(marks, { force: true });
    return count;
  };
}
