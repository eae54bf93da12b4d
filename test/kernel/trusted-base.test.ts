import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Rig, ROOT } from '../support/rig.ts';

/** Each file imports only a type of the one that is named for it. */
function check(imports, list = '', ...flags) {
  const sources = Object.entries(imports).map(([file, to]) => [
    `src/${file}`,
    to ? `import type { T } from '${to}';\n` : '\n',
  ]);
  const { dir } = new Rig({ ...Object.fromEntries(sources), list });
  const args = [join(ROOT, 'scripts/check-imports.mjs'), ...flags, join(dir, 'src'), join(dir, 'list')];
  return spawnSync(process.execPath, args, { encoding: 'utf8' });
}

test.each([
  ['judge/a.ts', 'log/log.ts'],
  ['judge/a.ts', 'receipts/keys.ts'],
  ['judge/a.ts', 'receipts/notes.ts'],
  ['judge/a.ts', 'trust/record.ts'],
  ['judge/a.ts', 'policy/working.ts'],
  ['modules/change.ts', 'target.ts'],
  ['pipeline/as-check.ts', 'project.ts'],
])('%s may not reach kernel/%s, even for a type and through another file', (file, live) => {
  expect(check({ [file]: '../kernel/b.ts', 'kernel/b.ts': `./${live}` })).toMatchObject({
    status: 1,
    stderr: `the judge reaches live state: ${file} > kernel/b.ts > kernel/${live}\n`,
  });
});

test('a circle of type imports fails', () => {
  const { status, stderr } = check({ 'util/a.ts': './b.ts', 'util/b.ts': './c.ts', 'util/c.ts': './a.ts' });
  expect(status).toBe(1);
  expect(stderr).toContain('import circle: util/a.ts > util/b.ts > util/c.ts > util/a.ts');
});

test('the trusted base imports only from itself, lists nothing that is gone, and is counted by group', () => {
  const files = { 'judge/a.ts': '../rules/b.ts', 'judge/c.ts': '', 'rules/b.ts': '' };
  expect(check(files, '# Why.\n[core]\njudge/\n\n[rules]\nrules/b.ts\n', '--lines')).toMatchObject({
    status: 0,
    stdout: 'core: 2 files, 2 lines\nrules: 1 files, 1 lines\n',
  });
  expect(check(files, '[core]\njudge/\nrules/old.ts\n')).toMatchObject({
    status: 1,
    stderr:
      'the trusted base lists rules/old.ts, which is not there\njudge/a.ts imports rules/b.ts, which is outside the trusted base\n',
  });
});
