import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { alterTests, readAltered } from '../../src/languages/alter.ts';
import { readGoEvents } from '../../src/languages/go/report.ts';
import { Rig } from '../support/rig.ts';

const fixture = (name) => readFileSync(new URL(`../fixtures/go-tripwire/${name}.txt`, import.meta.url), 'utf8');
// Stand-ins with the signatures of the real libraries, so that nothing is fetched.
const PROJECT = {
  'go.mod': `module example.invalid/lib\n\ngo 1.12\n\nrequire github.com/google/go-cmp v0.0.0\nreplace github.com/google/go-cmp => ./stub\n`,
  'stub/go.mod': 'module github.com/google/go-cmp\n',
  'stub/cmp/cmp.go': 'package cmp\nfunc Diff(x, y interface{}, options ...int) string { return "" }\n',
  'assert/assert.go': `package assert
import "testing"
func Equal(t testing.TB, a, b interface{}) bool { if a != b { t.Error(a, b) }; return a == b }
func True(t testing.TB, holds bool) { Equal(t, holds, true) }
type Cases [2]int
func (c Cases) Validate(t *testing.T) { Equal(t, c[0], c[1]) }
func SetUp(*testing.T) {}
func Conforms(t *testing.T, n int) { t.Run("theirs", func(*testing.T) {}) }
`,
  'lib.go': fixture('lib.go'),
};
const TESTS = {
  'lib_test.go': fixture('lib_test.go'),
  'outer_test.go': `\uFEFF${fixture('outer_test.go').trimEnd().replaceAll('\n', '\r\n')}`,
};

test('honest Go tests fail however they are written, and an equality that always holds is found', async () => {
  const rig = new Rig({ ...PROJECT, ...TESTS });
  const run = () => {
    const options = { cwd: rig.dir, encoding: 'utf8', env: { ...rig.env, PATH: process.env.PATH } };
    const { stdout, stderr } = spawnSync('go', ['test', '-json', '-failfast', '.'], options);
    expect(stderr).toBe('');
    const files = { ...PROJECT, ...TESTS };
    return readGoEvents(stdout, { paths: new Set(['go.mod', ...Object.keys(TESTS)]), read: (path) => files[path] });
  };
  const before = run();
  expect(before.filter(({ status }) => status === 'failed')).toEqual([]);
  const made = await Promise.all(
    Object.entries(TESTS).map(async ([path, text]) => [path, await alterTests(path, text)]),
  );
  rig.write(Object.fromEntries(made.map(([path, { source }]) => [path, source])));
  const after = run();
  const names = (results) => results.map(({ name }) => name).sort();
  const read = (kind, isBystander) =>
    names(
      made.flatMap(
        ([path, each]) =>
          readAltered(
            each,
            after.filter(({ file }) => file === path),
            isBystander,
          )[kind],
      ),
    );

  expect(names(after)).toEqual(names(before));
  expect(read('forged')).toEqual(names(before).filter((name) => name.startsWith('TestLoose')));
  expect(read('unreached')).toEqual(names(before).filter((name) => /idle/i.test(name)));
  expect(read('failed')).toEqual(names(before).filter((name) => !/Loose|idle|skipped|theirs/i.test(name)));
  // A new row of an old table decides by itself, and a helper's own subtest is not taken for forged.
  const isOld = ({ name }) => !/TestTable\/two|theirs/.test(name);
  expect([read('failed', isOld), read('forged', isOld)]).toEqual([['TestTable/two'], []]);
});
