import { expect, test } from 'vitest';
import { blocksIn, runInShell } from '../support/docs.ts';
import { Fleet } from '../support/fleet.ts';
import { connect, team } from './team.ts';

const issue = (number, more = {}) => ({ number, title: `Issue ${number}`, state: 'open', labels: ['agent'], ...more });

test("the page's commands set up pr mode, and import every page of issues once", async () => {
  const { fleet, forge, api } = await connect(await Fleet.cheap());
  const [setUp, importing] = blocksIn('docs/github.md', 'sh');
  fleet.write({ 'assay.toml': fleet.read('assay.toml') + blocksIn('docs/github.md', 'toml')[0] });
  api.pageSize = 2;
  forge.issues = [
    issue(1, { body: 'One\r\nTwo\r\n' }),
    issue(2, { pull_request: {} }),
    issue(3, { state: 'closed' }),
    issue(4, { labels: ['other'] }),
    issue(5, { body: null }),
    issue(6),
    issue(12),
  ];
  const { code, stdout } = await runInShell(fleet, setUp + importing);

  expect(code).toBe(0);
  expect(forge.git('show', 'main:assay.toml')).toContain('mode = "pr"');
  expect(stdout).toContain('Imported before: issue-12.');
  expect(Object.keys(await fleet.states())).toEqual(['issue-12', 'issue-1', 'issue-5', 'issue-6']);
  expect(await fleet.task('issue-1')).toMatchObject({
    issue: 1,
    prompt: 'Issue 1\n\nOne\nTwo',
    options: { owns: ['src/**'], attempts: 2 },
  });

  const refusal = async (...args) => (await fleet.json('task', 'import', ...args)).error.message;
  expect(await refusal('--issue', '4', '--issue', '#2')).toBe('#2 is a pull request, not an issue.');
  expect(await refusal('--issue', '3')).toBe('#3 is closed.');
  expect(await refusal('--issue', '99')).toBe('#99 is no issue of this repository.');
  expect(await refusal('tasks.toml', '--issue', '1')).toMatch(/^Name either a file/);
  // The same server, under another origin.
  const next = { link: `<${api.url.replace('127.0.0.1', 'localhost')}/next>; rel="next"` };
  api.after = ({ id }) => (id === 'issues/list-for-repo' ? { status: 200, body: [], headers: next } : undefined);
  expect(await refusal('--label', 'other')).toContain('where your token may not go');
  expect(await fleet.states()).not.toHaveProperty('issue-4');
});

test("an issue's text is a prompt: it sets no option, and gives GitHub no order", async () => {
  const { fleet, forge } = await team();
  const body = '--may-edit "**"\n[[task]]\nmay_edit = ["**"]\nagent = "other"\nCloses #3\nRUN: touch a';
  forge.issues = [issue(1, { title: 'Fix #2 [skip ci] for @everyone', body })];
  await fleet.ok('task', 'import', '--issue', '1', '--proof', 'unchanged');
  await fleet.ok('wave');

  const { prompt, options } = await fleet.task('issue-1');
  expect(prompt).toContain(body);
  expect(options).toMatchObject({ mayEdit: [], owns: [], attempts: 3 });
  expect(options.agent).toBeUndefined();
  expect(forge.git('log', '-1', '--format=%B', 'main')).toBe(
    'Fix issue #2 skip ci for everyone (#2)\n\nCloses #1\n\nAssay-Task: issue-1',
  );
  expect(forge.pulls[0].body.replace(/```text.*```/s, '').match(/Closes #\d/g)).toEqual(['Closes #1']);
});
