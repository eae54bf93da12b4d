import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksIn, runInShell } from '../support/docs.ts';
import { Rig, ROOT } from '../support/rig.ts';
import { build } from './workspace.ts';

const PAGE = 'docs/modules.md';

test("the page's commands run, and a new module of either language builds at once", async () => {
  const rig = Rig.repo();
  const { code, stdout, stderr } = await runInShell(rig, blocksIn(PAGE, 'sh').join('\n'));
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toContain('"greeting": "Hello, world!"');
  await rig.ok('module', 'new', 'snake', '--language', 'py');
  expect(await build(rig)).toMatchObject({ greeter: { cached: true }, snake: { verdict: 'admitted' } });
  expect((await rig.json('module', 'new', 'snake')).error.code).toBe('module-exists');
  expect((await rig.json('module', 'new', '../up')).error.code).toBe('bad-name');
});

test("the page's module builds, the library calls it with types, and an import past the front door fails", async () => {
  const blocks = readFileSync(join(ROOT, PAGE), 'utf8').matchAll(/^```\w+ (\S+)\n([\s\S]*?)^```$/gm);
  const rig = new Rig(Object.fromEntries([...blocks].map(([, path, text]) => [path, text])));
  expect((await rig.ok('module', 'build')).stdout).toContain('1 scenario: 1 passed');
  await rig.ok('module', 'types');
  expect((await rig.json('module', 'types', '-o', 'call.ts')).error.code).toBe('file-exists');
  const compilerOptions = { module: 'nodenext', target: 'es2023', strict: true, types: [], skipLibCheck: true };
  rig.write({
    'package.json': '{"type": "module"}',
    'tsconfig.json': JSON.stringify({
      compilerOptions,
      files: ['modules.d.ts', 'call.ts', 'mirror.ts', 'deep.ts', 'wrong.ts'],
    }),
    'deep.ts': "export { callModule } from 'assay-kernel/dist/types/modules/call.js';\n",
    'mirror.ts': `import { liveModule } from 'assay-kernel';
      interface Slug { make: { in: { title: string }; out: { slug: string } } }
      export const { slug } = await liveModule<Slug>('slug').call('make', { title: 'Typed by hand' });`,
    'wrong.ts': rig.read('call.ts').replace("title: 'Hello, World'", 'title: 5'),
  });
  mkdirSync(join(rig.dir, 'node_modules'));
  symlinkSync(ROOT, join(rig.dir, 'node_modules/assay-kernel'));
  const run = (...args) => spawnSync(process.execPath, args, { cwd: rig.dir, env: rig.env, encoding: 'utf8' });
  const { stdout } = run(join(ROOT, 'node_modules/.bin/tsc'));
  expect(stdout.match(/^\S+(?=\(\d)|TS\d+/gm)).toEqual(['deep.ts', 'TS2307', 'wrong.ts', 'TS2322']);
  expect(run('call.js')).toMatchObject({ status: 0, stdout: 'hello-world\n' });
  expect(run('wrong.js').stderr).toContain("code: 'bad-input'");
});

test('the example workspace builds, and its three modules make a release', async () => {
  const rig = new Rig();
  cpSync(join(ROOT, 'examples/modules'), rig.dir, { recursive: true });
  const built = Object.values(await build(rig));
  expect(built.map(({ verdict, heldout }) => [verdict, heldout])).toEqual(Array(3).fill(['admitted', 'passed']));
  const call = async (target, input) => (await rig.json('module', 'call', target, JSON.stringify(input))).out;
  const { changes } = await call('commits.parse', { messages: ['feat(cli): add --json', 'Tidy up'] });
  const { version } = await call('bump.next', { version: '1.4.2', changes });
  expect((await call('notes.render', { version, changes })).markdown).toBe(
    '## 1.5.0\n\n### Features\n\n- **cli:** add --json\n',
  );
});
