import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { FILE_KINDS } from '../../src/cli/schema/schemas.ts';
import { Rig, ROOT } from '../support/rig.ts';

test("the shipped schemas are the command's, accept real files, and refuse a misspelt key or a wrong type", async () => {
  const rig = new Rig({ 'p.as': '@pipeline $0xN: Int = @std.math.sum() text { no } @end' });
  await rig.assay('pipeline', 'run', 'p.as');
  const shipped = (name) => readFileSync(join(ROOT, `dist/schemas/${name}.schema.json`), 'utf8');
  expect((await rig.ok('schema', 'assay.toml')).stdout).toBe(shipped('assay'));
  const ajv = new Ajv({ strict: false });
  for (const { name } of FILE_KINDS) ajv.addSchema(JSON.parse(shipped(name)), name);
  const faultsIn = (name, document) => (ajv.validate(name, document) ? '' : ajv.errorsText());

  const examples = readdirSync(join(ROOT, 'examples'), { recursive: true });
  const met = new Set();
  for (const { name, file } of FILE_KINDS) {
    for (const path of examples.filter((one) => one.endsWith(`/${file}`))) {
      const text = readFileSync(join(ROOT, 'examples', path), 'utf8');
      expect(faultsIn(name, file.endsWith('.toml') ? parse(text) : JSON.parse(text)), path).toBe('');
      met.add(name);
    }
  }
  expect([...met]).toEqual(expect.arrayContaining(['assay', 'wiring', 'module', 'interface', 'conformance']));
  expect(faultsIn('run-log', JSON.parse(rig.read('output.ae.json')))).toBe('');
  expect(faultsIn('assay', {})).toBe('');
  expect(faultsIn('backlog', { task: [{ prompt: 'a', owns: 'src/**', after: ['b'] }] })).toBe('');
  expect(faultsIn('toolchain', { _why: 1, mine: true, pids: 2 })).toBe('');
  expect(faultsIn('conformance', { cases: [{ op: 'a', _why: 'b' }] })).toBe('');

  expect(faultsIn('assay', { check: [{ name: 'a', rnu: 'b' }] })).toContain('additional properties');
  expect(faultsIn('backlog', { task: [{ owns: 'src/**' }] })).toContain("required property 'prompt'");
  expect(faultsIn('toolchain', { pids: 'many' })).toContain('must be integer');
  expect(faultsIn('run-log', { sys: {} })).toContain('required');
});
