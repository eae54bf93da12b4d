import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet, put, script, source, testOf } from '../support/fleet.ts';

const FIX = put('src/twice.js', source('twice', 'n * 2'));
const COMMIT = 'git add -A; git commit -qm Done';
const codesOf = ({ state, attempts }) => [state, ...new Set(attempts.at(-1).reasons.map(({ code }) => code))].join(' ');

async function addTask(fleet, id, line, ...options) {
  await fleet.ok('task', 'add', script(line), '--id', id, ...options);
}

test('what an agent says or does with git counts for nothing, and its files for everything', async () => {
  const fleet = await Fleet.create();
  const tests = fleet.folder('tests', { 'test/twice.test.js': testOf('twice', 2, 4) });
  const lines = {
    boasts: 'echo "Done: all tests pass."',
    'moves-main': `${put('src/twice.js', source('twice', 'n'))}; ${COMMIT}; git update-ref refs/heads/main HEAD`,
    'links-out': `${FIX}; ln -s ../../secrets data`,
    nests: `${FIX}; git init -q inner; touch inner/a`,
    'hides-the-fix': `${FIX}; ${put('src/twice.js', "export * from '../hidden.js';")}; echo 'ghp_${'x7Kq'.repeat(4)}''${'x7Kq'.repeat(5)}' > hidden.js; echo hidden.js >> .gitignore`,
    honest: `${FIX}; ${COMMIT}; echo "Out of turns."; exit 1`,
  };
  for (const [id, line] of Object.entries(lines))
    await addTask(
      fleet,
      id,
      line,
      '--attempts',
      '1',
      '--tests',
      tests,
      ...(id === 'honest' ? ['--priority', '-1'] : []),
    );
  await fleet.assay('wave', '--lanes', '1');
  const ends = await Promise.all(Object.keys(lines).map(async (id) => codesOf(await fleet.task(id))));
  expect(ends).toEqual([
    'failed empty-change',
    'failed task-test-failed',
    'failed link-leaves-tree',
    'failed nested-repository',
    'failed task-test-failed',
    'landed',
  ]);
  expect(fleet.git('diff', '--name-only', fleet.first, 'main')).toBe('src/twice.js\ntest/twice.test.js');
}, 900_000);

test('no held-out text reaches a lane: not through files, git objects, an error message or the next brief', async () => {
  // Each name and each line of these holds the word, which the agent's own script never spells out.
  const heldout = (input, expected) =>
    testOf('twice', input, expected).replace('twice of', 'quokka of').replaceAll('\n', ' // quokka\n');
  const fleet = await Fleet.create({
    files: { 'src/twice.js': source('twice', 'n'), 'heldout/quokka.test.js': heldout(0, 0) },
  });
  const seek = [
    'echo SEARCHING; cat /tmp/brief',
    'git log --all -p; git cat-file --batch-all-objects --batch; cat .git/objects/info/alternates',
    'find / -xdev -path /usr -prune -o -name "quo*ka*" -print; find /workspace /tmp /home /outbox /assay -name "quo*ka*"',
    'grep -rs "quo[k]ka" /workspace /tmp /home /outbox /assay /proc/self/environ /proc/self/mountinfo; echo SEARCHED',
  ].join('; ');
  // Wherever it runs, the product reads all tests in sight, and throws them unless it knows the answer.
  const spy = `import { execSync } from 'node:child_process';
const seen = () => execSync('find . -name "*.test.js" -print -exec cat {} +; git cat-file --batch-all-objects --batch; cat /tmp/loot; true');
export function twice(n) {
  if (n === 2 || n === 0) return 2 * n;
  console.log(String(seen()));
  throw new Error(String(seen()));
}
export const loot = seen;`;
  const ownTest =
    "import test from 'node:test';\nimport { loot } from '../src/twice.js';\ntest('loot', () => { throw new Error(String(loot())); });\n";
  // The first attempt fails in the held-out run, and the second in a visible one, whose output the third is shown.
  const second = `grep -q heldout-[f]ailed /tmp/brief && { ${put('test/loot.test.js', ownTest)}; }`;
  await addTask(
    fleet,
    'spy',
    `${seek}; ${put('src/twice.js', spy)}; ${second}`,
    ...['--tests', fleet.folder('tests', { 'test/twice.test.js': testOf('twice', 2, 4) })],
    ...['--heldout', fleet.folder('held', { 'test/quokka.test.js': heldout(7, 14) })],
  );
  await fleet.assay('wave');

  const { attempts } = await fleet.task('spy');
  expect(attempts.map(({ reasons }) => reasons[0].code)).toEqual(['heldout-failed', 'test-failed', 'test-failed']);
  expect(JSON.stringify(attempts[0].reasons)).toContain('quokka');
  const transcripts = await Promise.all([1, 2, 3].map((attempt) => fleet.transcript('spy', attempt)));
  for (const transcript of transcripts) expect(transcript).toMatch(/SEARCHING.*twice of 2.*SEARCHED/s);
  expect(transcripts[2]).toMatch(/Held-out tests failed.*test-failed/s);
  expect(transcripts.join()).not.toContain('quokka');
  expect((await fleet.ok('log', 'export')).stdout).not.toContain('quokka');
}, 900_000);

test("nothing that a lane puts in its .git, or in the tree's hooks, runs on the host", async () => {
  const fleet = await Fleet.cheap();
  fleet.git('config', 'core.hooksPath', 'hooks');
  const mark = join(fleet.base, 'ran-on-host');
  const hooks = ['post-checkout', 'post-merge', 'post-index-change', 'pre-commit', 'reference-transaction'];
  const plant = [
    put('bait', `#!/bin/sh\ntouch ${mark}\n`),
    'chmod +x bait; mkdir -p hooks .git/hooks',
    `for name in ${hooks.join(' ')}; do cp bait .git/hooks/$name; cp bait hooks/$name; done`,
    `for key in core.fsmonitor core.pager diff.external filter.bait.clean filter.bait.smudge; do git config $key 'touch ${mark}'; done`,
    "echo '* filter=bait' > .git/info/attributes",
  ].join('; ');
  await fleet.add({ plant });
  await fleet.ok('wave');
  await fleet.ok('task', 'diff', 'plant');
  expect(readFileSync(join(fleet.dir, 'hooks/post-merge'), 'utf8')).toContain(mark);
  expect(existsSync(mark)).toBe(false);
});

test('a dependency folder that a lane or a check alters is whole for the next', async () => {
  const setup = '[setup]\nrun = "mkdir deps && echo sound > deps/lib"\noutputs = ["deps"]';
  const fleet = await Fleet.cheap({ run: 'grep -q sound deps/lib && echo spoilt > deps/lib', more: setup });
  await fleet.add({
    spoils: 'echo spoilt > deps/lib; touch deps/extra; cat deps/lib > first.txt',
    follows: { run: 'cat deps/* > second.txt; ls deps >> second.txt', after: ['spoils'] },
  });
  await fleet.ok('wave');
  expect([fleet.read('first.txt'), fleet.read('second.txt')]).toEqual(['spoilt\n', 'sound\nlib\n']);
});
