import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireLocked } from '../../src/modules/formats/packages.ts';
import { declarationsOf } from '../../src/modules/types.ts';
import { PYTHON, Rig, writeFiles } from '../support/rig.ts';
import { build, codesOf, manifest, workspaceOf } from './workspace.ts';

const USES = {
  'run.js': undefined,
  'run.py': 'from factor import FACTOR\ndef double(request): return {"n": request["n"] * FACTOR}\n',
};

function addWheel(rig, version) {
  const info = `factor-${version}.dist-info`;
  const cwd = rig.folder(`wheel-${version}`, {
    'factor.py': `FACTOR = ${version}\n`,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: factor\nVersion: ${version}\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: '',
  });
  const wheels = rig.folder('wheels', {});
  execFileSync(PYTHON, ['-m', 'zipfile', '-c', join(wheels, `factor-${version}-py3-none-any.whl`), 'factor.py', info], {
    cwd,
  });
  Object.assign(rig.env, { PIP_FIND_LINKS: wheels, PIP_NO_INDEX: '1' });
}

test("a Python module's packages are installed from its lock, which is part of its contract", async () => {
  const contract = 'conformance = ["conformance.json"]\ntoolchain = ["requirements.txt"]';
  const rig = new Rig(
    workspaceOf({
      m: { ...USES, 'module.toml': manifest('m', { contract }), 'requirements.txt': 'factor==2  # doubles\r\n' },
    }),
  );
  addWheel(rig, 2);
  const { m: locked } = await build(rig);
  expect((await rig.json('module', 'call', 'm.double', '{"n": 4}')).out).toEqual({ n: 8 });
  rig.write({ 'modules/m/requirements.txt': 'factor==3\n' });
  expect((await rig.json('module', 'id')).modules[0].contract).not.toBe(locked.contract);
});

test("an admission does not outlast a change of the host's Python packages", async () => {
  const rig = new Rig(workspaceOf({ m: USES }));
  const site = execFileSync('python3', ['-m', 'site', '--user-site'], { env: rig.env, encoding: 'utf8' }).trim();
  writeFiles(site, { 'factor/__init__.py': 'FACTOR = 2\n' });
  expect((await build(rig)).m.verdict).toBe('admitted');
  expect((await build(rig)).m.cached).toBe(true);
  writeFiles(site, { 'factor/__init__.py': 'FACTOR = 30\n' });
  expect(codesOf((await build(rig)).m)).toEqual(['case-failed']);
});

test.each([
  ['requirements.txt', '\ufeff# Locked\na[b]==1.2 ; python_version > "3" \\\n  --hash=sha256:00\n\nc===2\n', undefined],
  ['requirements.txt', 'a==1\nb>=2\n', 2],
  ['requirements.txt', 'a==1.*\n', 1],
  ['requirements.txt', '--index-url http://localhost\n', 1],
  ['package.json', '{"type": "module"}', undefined],
  ['package.json', '{\n"dependencies": {"a": "1"}}', 2],
])('%s is locked, or says where it is not: %j', (file, text, line) => {
  const check = () => requireLocked((path) => (path === file ? { file, bytes: Buffer.from(text) } : undefined));
  if (line)
    expect(check).toThrow(expect.objectContaining({ code: 'not-locked', at: expect.objectContaining({ file, line }) }));
  else expect(check).not.toThrow();
});

test('a new TypeScript module builds at once', async () => {
  const rig = new Rig();
  await rig.ok('module', 'new', 'typed', '--language', 'ts');
  await rig.ok('module', 'build');
  const { evidence } = (await rig.json('module', 'ledger')).entries[0];
  expect(evidence.steps).toContainEqual(expect.objectContaining({ step: 'tripwire', status: 'passed' }));
});

test.each([
  [{ type: ['integer', 'null'] }, 'number | null'],
  [{ enum: ['a"', 1] }, '"a\\"" | 1'],
  [{ type: 'array', prefixItems: [{ type: 'string' }, { const: 1 }], minItems: 1, items: false }, '[string, (1)?]'],
  [{ type: 'object', additionalProperties: { type: 'boolean' } }, '{ [key: string]: boolean; }'],
  [{ properties: { 'a-b': { description: 'Ends */ here' } } }, '{ /** Ends * / here */ "a-b"?: unknown; }'],
  [{ properties: { next: { $ref: '#' } } }, 'export type M2FaGoIn = { next?: M2FaGoIn; };'],
])('the type of %j', (schema, type) => {
  const text = declarationsOf(new Map([['2-fa', { operations: { go: { in: schema, out: true, errors: [] } } }]]));
  expect(text.replace(/\s+/g, ' ')).toContain(type);
});
