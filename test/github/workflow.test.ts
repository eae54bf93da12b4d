import { chmodSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { runInShell } from '../support/docs.ts';
import { Rig, ROOT } from '../support/rig.ts';
import { TOKEN } from '../team/support.ts';
import { STEPWISE, team } from './team.ts';

const workflow = parse(readFileSync(join(ROOT, 'examples/github/assay.yml'), 'utf8'));
const { steps } = workflow.jobs.receipt;
const [install, ...verifying] = steps.filter(({ run }) => run);

/** A script of the test's own, first on PATH. */
function standIn(rig, name, script) {
  const bin = rig.folder('stand-ins', { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(bin, name), 0o755);
  return `PATH=${bin}:$PATH`;
}

/** Runs the workflow's own scripts for a pull request, in a new clone and as a user with no key. */
async function runJob({ fleet, forge }, number, mode, { queued = false } = {}) {
  const head = { sha: forge.pull(number).sha, repo: { clone_url: forge.dir } };
  const event = queued
    ? {
        merge_group: {
          base_ref: 'refs/heads/main',
          head_ref: `refs/heads/gh-readonly-queue/main/pr-${number}-${fleet.first}`,
        },
      }
    : { pull_request: { number, head, base: { ref: 'main' } } };
  const lookUp = (path) => path.split('.').reduce((at, key) => at?.[key], { github: { event } });
  const expand = (text) =>
    text.replace(/\$\{\{ (.*) \}\}/, (_, paths) => paths.split(' || ').map(lookUp).find(Boolean) ?? '');
  const path = standIn(fleet, 'gh', `[ "$2" = repos/acme/widgets/pulls/${number} ] && echo ${head.sha} ${forge.dir}`);
  const runner = mkdtempSync(join(fleet.base, 'runner-'));
  fleet.git('clone', '-q', '--no-local', forge.dir, join(runner, 'work'));
  const shared = {
    MODE: mode,
    GITHUB_REPOSITORY: 'acme/widgets',
    GITHUB_STEP_SUMMARY: join(runner, 'summary'),
    ASSAY_HOME: join(runner, 'home'),
  };
  const results = [];
  for (const { run, env } of verifying) {
    const own = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, expand(value)]));
    results.push(await runInShell(fleet, `cd ${runner}/work\n${path}\n${run}`, { ...shared, ...own }));
  }
  expect(results[0].code).toBe(0);
  return { ...results[1], summary: readFileSync(shared.GITHUB_STEP_SUMMARY, 'utf8') };
}

test('the workflow is shipped, installs Assay only by commit, and puts no event text into a script', async () => {
  expect(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).files).toContain('examples/github');
  expect(Object.keys(workflow.on)).toEqual(['pull_request', 'merge_group']);
  expect(steps.map(({ run }) => run).join('')).not.toContain('${{');

  const rig = new Rig();
  const script = `${standIn(rig, 'npm', 'echo "$@"')}\n${install.run}`;
  const installWith = (env) => runInShell(rig, script, { ...workflow.env, ...env });
  const ASSAY_REPOSITORY = 'https://forge.invalid/assay.git';
  expect((await installWith({ ASSAY_REPOSITORY })).stdout).toMatch(/^install --global git\+https:\S+#[0-9a-f]{40}\n$/);
  for (const env of [{}, { ASSAY_REPOSITORY, ASSAY_COMMIT: 'main' }])
    expect(await installWith(env)).toMatchObject({ code: 1, stdout: expect.stringMatching(/^::error/) });
});

test("the workflow passes Assay's pull request, and reports or blocks one that a person added to", async () => {
  const scene = await team({ run: 'true', land: STEPWISE });
  await scene.fleet.add({ a: 'touch a' });
  await scene.fleet.assay('wave');
  expect(await runJob(scene, 1, 'block')).toMatchObject({
    code: 0,
    stdout: 'The receipt is valid.\n',
    summary: expect.stringMatching(/^ {4}Valid: commit/),
  });
  expect((await runJob(scene, 1, 'block', { queued: true })).stdout).toBe('The receipt is valid.\n');

  scene.push(scene.forge.pulls[0].ref, { extra: '' });
  expect((await runJob(scene, 1, 'block', { queued: true })).code).toBe(1);
  const summary = expect.stringContaining('has no receipt');
  expect(workflow.env.MODE).toBe('report');
  expect(await runJob(scene, 1, 'report')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^::warning/),
    summary,
  });
  expect(await runJob(scene, 1, 'block')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^::error/),
    summary,
  });
});

test("a pull request cannot bring its own key, hide a commit below its receipt's base, or keep an old policy", async () => {
  const scene = await team();
  const { fleet, forge } = scene;
  const propose = async (ref, prepare, ...judging) => {
    fleet.git('switch', '-q', '-c', ref, fleet.first);
    await prepare();
    fleet.commit({ [ref]: '' });
    await fleet.assay('judge', ...judging);
    fleet.git('push', '-q', 'origin', ref, 'refs/notes/assay');
    const number = forge.pulls.push({ number: forge.pulls.length + 1, ref, base: 'main', state: 'open' });
    return runJob(scene, number, 'block');
  };
  const blocked = (text) => ({ code: 1, summary: expect.stringContaining(text) });

  expect(await propose('review', () => fleet.commit({ '.gitattributes': '* text\n' }))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('leaves points to the reviewer'),
    summary: expect.stringMatching(/to review +.*\.gitattributes/),
  });
  expect(await propose('leak', () => fleet.commit({ 'notes.txt': TOKEN }))).toMatchObject({
    ...blocked('notes.txt:1 holds'),
    stdout: expect.stringMatching(/^::error::.*secret/),
  });
  const hide = () => fleet.commit({ unjudged: '' });
  expect(await propose('hidden', hide, '--base', 'HEAD^')).toMatchObject(blocked('does not cover the whole change'));
  const tighten = () =>
    scene.push('main', { 'assay.toml': `${fleet.read('assay.toml')}[[check]]\nname = "more"\nrun = "true"\n` });
  expect(await propose('stale', tighten)).toMatchObject(blocked('was not judged by the policy of'));
  const ownKey = async () => {
    await fleet.ok('key', 'new');
    await fleet.ok('init');
    expect(fleet.git('status', '--short')).toContain('.assay/keys/');
  };
  expect(await propose('stranger', ownKey)).toMatchObject(blocked('which is not in'));
});
