import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { blocksIn, runInShell } from '../support/docs.ts';
import { Rig, ROOT } from '../support/rig.ts';
import { NODE, policy } from './support.ts';

test('the example in the docs judges a commit, signs it, logs it and lands nothing', async () => {
  const [checks, setup] = blocksIn('docs/judge.md', 'toml');
  expect(parsePolicy(Buffer.from(setup)).setup.outputs).toEqual(['node_modules']);
  const rig = Rig.repo({ ...NODE, 'assay.toml': checks });
  const base = rig.git('rev-parse', 'main');
  const { code, stdout } = await runInShell(rig, blocksIn('docs/judge.md', 'sh')[0]);
  expect(stdout).toMatch(
    /^Admitted: commit \w{8}, against \w{8}\.\n\n +evidence +only the tests that were there before\n +check +test: 2 passed, 0 failed/,
  );
  expect(stdout).toMatch(/^verdict +admitted/m);
  expect([code, rig.git('rev-parse', 'main')]).toEqual([0, base]);
  const project = await rig.project();
  const event = project.log.latest('judge.judged');
  expect(event).toMatchObject({ commit: rig.git('rev-parse', 'HEAD'), base, outcome: 'admitted', reasons: [] });
  expect(project.store.getJson(event.verdict).evidence.checks).toMatchObject([{ passed: 2 }]);
});

test("a branch is judged by the target's policy, and not by one that it committed first", async () => {
  const rig = Rig.repo(NODE);
  rig.git('switch', '-qc', 'work');
  rig.commit({ 'assay.toml': policy('true') });
  rig.commit({ 'lib.js': 'not a program' });
  const { code, stdout } = await rig.assay('judge');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^Refused[\s\S]*protected-path[\s\S]*test-failed/)]);
  expect(await rig.json('judge', '--base', 'HEAD^')).toMatchObject({ verdict: 'admitted' });
});

test('says what is wrong where nothing can be judged', async () => {
  const rig = Rig.repo({ 'assay.toml': '' });
  expect(await rig.json('judge')).toMatchObject({ error: { code: 'no-base' } });
  expect(await rig.json('judge', 'nowhere')).toMatchObject({ error: { code: 'unknown-revision' } });
  rig.commit({ 'notes.txt': 'new' });
  expect(await rig.assay('judge')).toMatchObject({ code: 2, stdout: expect.stringContaining('no-check') });
  expect(rig.git('for-each-ref', 'refs/notes')).toBe('');
  expect(await new Rig().json('judge')).toMatchObject({ error: { code: 'no-repository' } });
});

test('docs/reasons.md lists every reason code, and no other', () => {
  const sources = ['rules', 'judge', 'tasks', 'queue', 'repo', 'github', 'fleet'].flatMap((room) =>
    readdirSync(join(ROOT, 'src', room), { recursive: true })
      .filter((path) => path.endsWith('.ts'))
      .map((path) => readFileSync(join(ROOT, 'src', room, path), 'utf8')),
  );
  const made =
    /(?:\bcode: |\bCODE = |\b(?:refusal|refuseAt|approval|errorReason|about|aboutTest|aboutFault|requireAllPass)\(\s*)'([a-z]+(?:-[a-z]+)*)'/g;
  const codes = new Set(sources.flatMap((text) => [...text.matchAll(made)].map(([, code]) => code)));
  // These reach a reason through a variable.
  for (const file of ['judge/setup/absent.ts', 'sandbox/services/instance.ts']) {
    const text = readFileSync(join(ROOT, 'src', file), 'utf8');
    for (const [, key, code] of text.matchAll(/^ {2}'?([a-z-]+)'?: \{|'(service-[a-z]+)'/gm)) codes.add(key ?? code);
  }
  const rows = readFileSync(join(ROOT, 'docs/reasons.md'), 'utf8').matchAll(/^\| `([a-z-]+)` +\| .+ \| .+ \|$/gm);
  expect([...rows].map(([, code]) => code).sort()).toEqual([...codes].sort());
});
