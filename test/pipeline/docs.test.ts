import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { grammarSummary, languagePrompt } from '../../src/pipeline/grammar.ts';
import { LANGUAGES } from '../../src/pipeline/syntax/ast.ts';
import { blocksIn, runInShell } from '../support/docs.ts';
import { Rig, ROOT } from '../support/rig.ts';
import { fenced, run, textModel } from './support.ts';

const PAGE = 'docs/pipelines.md';

test("the page's pipelines, commands, settings and program work as it says", async () => {
  const files = readFileSync(join(ROOT, PAGE), 'utf8').matchAll(/^```aether (\S+)\n([\s\S]*?)^```$/gm);
  const rig = new Rig(Object.fromEntries([...files].map(([, name, source]) => [name, source])));
  for (const block of blocksIn(PAGE, 'sh')) expect(await runInShell(rig, block)).toMatchObject({ code: 0 });
  expect(JSON.parse(rig.read('output.ae.json')).ledger.$0xDEAR).toEqual([25, 40]);
  const [model, check] = blocksIn(PAGE, 'toml').map((block) => parsePolicy(Buffer.from(block)));
  expect([model.model.name, check.check[0].pipeline]).toEqual(['qwen3', 'checks/data.ae']);

  mkdirSync(join(rig.dir, 'node_modules'));
  symlinkSync(ROOT, join(rig.dir, 'node_modules/assay-kernel'));
  rig.write({ 'main.mjs': blocksIn(PAGE, 'js')[0] });
  expect(await runInShell(rig, 'node main.mjs')).toMatchObject({ stdout: 'true 2\n' });
});

test('the grammar and the prompt come from the docs, and the programs in the prompt run', async () => {
  const { syntax_summary, types } = grammarSummary();
  expect(syntax_summary).toBe(blocksIn('docs/pipeline-grammar.md', 'ebnf')[0]);
  for (const word of [...LANGUAGES, ...types]) expect(syntax_summary).toContain(`"${word}"`);
  const programs = languagePrompt().match(/^(§ROOT[\s\S]*?^\}|@pipeline[\s\S]*?^@end)$/gm);
  expect(programs).toHaveLength(2);
  for (const source of programs) expect((await run(new Rig(), source, ['--verify-effects'])).code).toBe(0);
});

test('each example does what it says', async () => {
  const rig = new Rig();
  cpSync(join(ROOT, 'examples/pipelines'), rig.dir, { recursive: true });
  const example = (name, env, flags = []) => run(rig, rig.read(name), ['--verify-effects', ...flags], env, name);

  const slugs = await example('slugs.ae');
  // As release 0.1.0 computes it.
  expect(slugs.log.sys.root_fingerprint).toBe('51e3d5abff0753c67b49baf018fabd69ee7ed89cfda6996a02f2a53af5918b21');
  expect(slugs.value.SLUGS).toEqual(['creme-brulee-step-by', 'what-is-a-sandbox', '10-ways-to-split-a-csv']);
  const { value } = await example('handler.ae');
  expect([value.ORDERS.stdout, value.ALERTS]).toEqual([
    '6',
    [expect.stringContaining('Could not load the exchange rates')],
  ]);
  expect(
    (await example('secret.as', { WEBHOOK_KEY: 'made-up-signing-key' }, ['--env', 'WEBHOOK_KEY'])).value,
  ).toMatchObject({
    SIGNATURE: '[redacted]',
    FINGERPRINT: expect.stringMatching(/^[\da-f]{64}$/),
  });
  const model = await textModel(
    fenced('return [round(float(q.replace("$", "").replace(",", "")) * 100) for q in $0xQUOTES]'),
  );
  expect((await example('repair.as', model.anthropic)).value.TOTAL).toBe(131850);
});
