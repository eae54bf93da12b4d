import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksIn, runInShell } from '../support/docs.ts';
import { put } from '../support/fleet.ts';
import { Rig, ROOT } from '../support/rig.ts';

const SLUG = "export const make = ({ title }) => ({ slug: title.toLowerCase().match(/[a-z0-9]+/g).join('-') });\n";
const posts = (slug) =>
  JSON.stringify([
    { title: 'Hello, World', slug: 'hello-world' },
    { title: 'Receipts, Not Promises', slug },
  ]);
// It fills the module, then gets the post's slug wrong until the pipeline's finding is in its brief.
const AGENT = `if [ ! -e posts.json ]; then ${put('run.js', SLUG)}
elif grep -q 0xWRONG; then ${put('posts.json', posts('receipts-not-promises'))}
else ${put('posts.json', posts('receipts'))}; fi`;

test('an agent fills a module, a pipeline calls it as a check, and a task lands through it with a receipt', async () => {
  const rig = new Rig();
  cpSync(join(ROOT, 'examples/together'), rig.dir, { recursive: true });
  rig.write({
    'assay.toml': `${rig.read('assay.toml').replace('"claude"', '"mine"')}\n[agents.mine]\ncommand = ${JSON.stringify(['sh', '-c', AGENT])}\n`,
  });

  await rig.ok('halt', '--all');
  expect(await rig.assay('module', 'fill', 'slug')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('HALTED'),
  });
  await rig.ok('resume', '--all');

  const { code, stdout, stderr } = await runInShell(rig, blocksIn('examples/together/README.md', 'sh')[0]);

  expect(code, stdout + stderr).toBe(0);
  expect(rig.read('modules/slug/run.js')).toBe(SLUG);
  expect((await rig.json('task', 'show', 't1')).attempts.map(({ verdict }) => verdict)).toEqual([
    'refused',
    'admitted',
  ]);
  expect((await rig.json('receipt', 'verify', 'HEAD')).predicate.checks).toMatchObject([
    { name: 'links', runner: 'pipeline', passed: 1 },
  ]);
});
