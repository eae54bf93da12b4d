import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Rig, ROOT, writeFiles } from '../support/rig.ts';

const folder = mkdtempSync(join(tmpdir(), 'assay-package-'));
const consumer = join(folder, 'consumer');
const installed = join(consumer, 'node_modules/assay-kernel');
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

const run = (program, args, options) =>
  promisify(execFile)(program, args, { cwd: consumer, ...options }).then(
    ({ stdout }) => stdout,
    (error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)),
  );

beforeAll(async () => {
  // Packed from a copy without its scripts, because `prepare` would rebuild dist/ under the other tests.
  const copy = writeFiles(join(folder, 'copy'), { 'package.json': JSON.stringify({ ...manifest, scripts: {} }) });
  for (const name of manifest.files.filter((name) => existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  }
  writeFiles(consumer, { 'package.json': '{ "type": "module" }' });
  const archive = await run('npm', ['pack', '--silent', copy]);
  // Its declared dependencies are linked from this checkout, so no registry is asked.
  const declared = Object.keys(manifest.dependencies).map((name) => join(ROOT, 'node_modules', name));
  await run('npm', ['install', '--offline', '--ignore-scripts', '--no-audit', `./${archive.trim()}`, ...declared]);
});
afterAll(() => rmSync(folder, { recursive: true }));

test('the installed command runs the demo', async () => {
  const { env, dir, base } = new Rig();
  const options = { cwd: dir, env: { ...env, TMPDIR: base } };
  expect(await run(join(consumer, 'node_modules/.bin/assay'), ['demo'], options)).toMatch(
    /refused, and.*landed on main.*Valid: /s,
  );
});

test("the library loads, and a consumer's compiler accepts its types with nothing else installed", async () => {
  const compilerOptions = { strict: true, module: 'nodenext', types: [], skipLibCheck: false };
  writeFiles(consumer, {
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['use.ts'] }),
    'use.ts': `import { AssayError, type CheckReport, openAssay, type PipelineRun, type RunOptions, VERSION } from 'assay-kernel';
      const code: string = new AssayError('made-up', 'A message.').code;
      // @ts-expect-error The types are real ones.
      const wrong: number = VERSION;
      // @ts-expect-error
      const options: RunOptions = { signal: 1 };
      // @ts-expect-error
      const results: [PipelineRun[keyof PipelineRun] | CheckReport[keyof CheckReport]] = [Symbol()];
      // @ts-expect-error Only the front door can be imported.
      type Inner = typeof import('assay-kernel/dist/types/kernel/errors.js');
      export async function work(): Promise<string> {
        const assay = await openAssay('.', { trust: true });
        const { id } = await assay.tasks.add({ prompt: 'Fix it', owns: ['src'] });
        const { tasks } = await assay.waves.run({ only: [id], onProgress: ({ kind }) => kind });
        // @ts-expect-error
        await assay.tasks.add({ prompt: 'Fix it', own: ['src'] });
        // @ts-expect-error
        const state: 'done' | undefined = tasks[0]?.state;
        // @ts-expect-error
        const signer: number = (await assay.receipts.verify('HEAD')).signer;
        // @ts-expect-error
        const verdict: number = (await assay.judge.commit()).verdict;
        // @ts-expect-error
        assay.internal;
        return (await assay.receipts.verify('HEAD')).predicate.verdict + (await assay.events.list()).events[0]?.type;
      }
      console.log(code, VERSION);`,
  });
  await run(join(ROOT, 'node_modules/.bin/tsc'), []);
  expect(await run(process.execPath, ['use.js'])).toBe(`made-up ${manifest.version}\n`);
});

test('the licences of bundled packages come with it, and no path of the machine that built it does', () => {
  const notices = readFileSync(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['commander', 'zod', 'web-tree-sitter']) {
    expect(notices).toContain(readFileSync(join(ROOT, 'node_modules', name, 'LICENSE'), 'utf8').trim());
  }
  const bundle = join(installed, 'dist/bundle');
  const built = `${join(ROOT, 'node_modules')}/`;
  expect(readdirSync(bundle).filter((file) => readFileSync(join(bundle, file), 'utf8').includes(built))).toEqual([]);
});
