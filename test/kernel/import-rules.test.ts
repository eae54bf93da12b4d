import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Rig, ROOT } from '../support/rig.ts';

test.each([
  ['fleet/a.ts', '../judge/b.ts', 0],
  ['judge/a.ts', '../agents/b.ts', 1],
  ['tasks/a.ts', '../modules/b.ts', 1],
  ['kernel/a.ts', '../sandbox/b.ts', 1],
  ['agents/a.ts', '../kernel/receipts/keys.ts', 1],
  ['cli/a.ts', '../assay.ts', 0],
  ['cli/a.ts', '../fleet/wave/wave.ts', 1],
  ['server/a.ts', '../kernel/receipts/commit.ts', 1],
])('%s importing %s exits %i', (file, target, code) => {
  const { dir } = new Rig({ [file]: `await import('${target}');` });
  expect(spawnSync(process.execPath, [join(ROOT, 'scripts/check-imports.mjs'), dir]).status).toBe(code);
});

test.each([
  ['type { Task }', 0],
  ['{ type Task, SOME_CONSTANT }', 0],
  ['{\n  type Task,\n  Backlog,\n}', 1],
  ['* as ALL', 1],
])('the command importing %j from behind the front door exits %i', (names, code) => {
  const { dir } = new Rig({ 'cli/a.ts': `import ${names} from '../tasks/backlog.ts';` });
  expect(spawnSync(process.execPath, [join(ROOT, 'scripts/check-imports.mjs'), dir]).status).toBe(code);
});
