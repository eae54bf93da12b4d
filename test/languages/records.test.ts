import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import * as list from '../../src/languages/list.ts';
import { KINDS } from '../../src/rules/protected/kinds.ts';
import { testPaths } from '../../src/rules/test-paths.ts';
import { ROOT } from '../support/rig.ts';

vi.mock('../../src/languages/list.ts', async (original) => ({
  ...(await original()),
  added: {
    endings: ['new'],
    tests: ['*.probe'],
    manifests: ['new.toml'],
    runners: { prober: { files: /\.probe$/, read: () => [] } },
  },
}));

const SRC = join(ROOT, 'src');
const OUTSIDE = readdirSync(SRC, { recursive: true }).filter(
  (path) => /\.\w+$/.test(path) && !path.startsWith('languages/'),
);
const naming = (pattern, paths = OUTSIDE) =>
  paths.filter((path) => pattern.test(readFileSync(join(SRC, path), 'utf8'))).sort();

test('each folder is one record, and one line of the list', () => {
  const folders = readdirSync(join(SRC, 'languages')).filter((name) => !name.includes('.') && name !== 'shared');
  expect(Object.keys(list).sort()).toEqual([...folders, 'added'].sort());
  expect(readFileSync(join(SRC, 'languages/list.ts'), 'utf8').trim().split('\n')).toHaveLength(folders.length);
});

test('a record on the list is all that the policy and the rules need', () => {
  const policyWith = (runner) => parsePolicy(Buffer.from(`[[check]]\nname = "a"\nrun = "a"\nrunner = "${runner}"`));
  expect(['a/b.probe', 'a/b.new'].map(testPaths(policyWith('prober')))).toEqual([true, false]);
  expect(Object.fromEntries(KINDS)['is a dependency manifest']).toContain('**/new.toml');
  expect(() => policyWith('other')).toThrow(/one of: node, .*, prober, junit/);
});

test('nothing outside src/languages names Go', () => {
  expect(naming(/\bGo\b|'go'|\.go\b|\bgo\\?\.(mod|sum)|\bGO[A-Z]{4,}\b|[(|]go[|)]|golang/)).toEqual([]);
});

test('nothing outside src/languages names Rust, Ruby or another language that has only a record', () => {
  const names =
    /\b(rust\w*|cargo|ruby|rspec|gemfile|rbenv|java|kotlin|maven|mvn|gradle|php\w*|perl|dotnet|swift|elixir|dart|haskell|zig|lua|crystal|bazel|cmake)\b|\.(rs|rb|kt)\b/i;
  // Aether reserves the tag RUST, and runs no node that has it.
  expect(naming(names)).toEqual(['pipeline/syntax/ast.ts']);
});

test('the rules, the judge, set-up and the sandbox name JavaScript and Python only where they must', () => {
  const names =
    /javascript|typescript|python|pytest|unittest|\b(npm|pnpm|yarn|jest|vitest|mocha)\b|node_modules|package\\?\.json|\.py\b/i;
  const rooms = OUTSIDE.filter((path) => /^(rules|judge|repo|sandbox)\//.test(path));
  expect(naming(names, rooms)).toEqual([
    // It keeps a generator from leaving bytecode behind.
    'judge/generated.ts',
    // The interpreters of a pipeline's nodes.
    'judge/run/toolchain.ts',
    // Installed packages that were committed tell nothing of the project.
    'repo/init/project-files.ts',
    // Sphinx's conf.py marks a site of documents.
    'rules/gates/doc-links.ts',
    // The relay is a program of Assay's own, for whichever interpreter an image has.
    'sandbox/assets/relay.py',
    'sandbox/container/relay.ts',
    // A login must not reach a registry's pages about the account.
    'sandbox/egress/logins.ts',
  ]);
});
