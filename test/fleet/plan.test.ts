import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../server/support.ts';
import { Fleet, put, script } from '../support/fleet.ts';
import { ASSAY, until } from '../support/rig.ts';

const writesPlan = (toml) => put('/outbox/plan.toml', toml);
const table = (id, more = '') => `[[task]]\nid = "${id}"\nprompt = "Make ${id}"\n${more}\n`;
const SOUND = table('one', 'owns = "src"') + table('two', 'after = "one"');

test('a malformed plan adds nothing', async () => {
  const fleet = await Fleet.cheap();
  const faults = {
    'is not valid TOML': writesPlan(`${SOUND}prompt = `),
    may_edit: writesPlan(SOUND + table('three', 'may_edit = "assay.toml"')),
    'wait for each other': writesPlan(table('one', 'after = "two"') + table('two', 'after = "one"')),
    'is missing': 'touch written || echo read-only',
    'asks: Which zones?': `${writesPlan(SOUND)}; echo 'Which zones?' > /outbox/question.txt`,
  };
  for (const [cause, run] of Object.entries(faults)) {
    const { code, stderr } = await fleet.assay('plan', script(run), '--yes');
    expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  }
  expect(await fleet.states()).toEqual({});
});

test('a planner only reads and is told of its fault; a person edits the plan, and one key accepts it', async () => {
  const fleet = await Fleet.cheap();
  fleet.git('switch', '-qc', 'next');
  fleet.commit({ 'only-here': '' });
  const run = `test -e only-here && ! touch written && if grep -q '^There is no task "lost"' /tmp/brief; then ${writesPlan(SOUND)}; else ${writesPlan(table('one', 'after = "lost"'))}; fi`;
  const terminal = spawn('script', ['-qec', `${process.execPath} ${ASSAY} plan "$GOAL" --onto next`, '/dev/null'], {
    cwd: fleet.dir,
    env: { ...fleet.env, TERM: 'dumb', GOAL: script(run), EDITOR: 'sed -i \'s/"two"/"second"/\'' },
  });
  onTestFinished(() => void terminal.kill());
  let screen = '';
  terminal.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  await until(() => /one: Make one\s+owns: src\s+two: Make two\s+after: one.*not now/s.test(screen));
  terminal.stdin.write('e');
  await until(() => /second: Make two.*not now/s.test(screen));
  terminal.stdin.write('y');
  await once(terminal, 'close');
  expect(await fleet.task('second')).toMatchObject({ state: 'queued', options: { after: ['one'], onto: 'next' } });
});

test('REST plans, answers, amends and reverts; an agent on MCP does only what waives nothing', async () => {
  const fleet = await Fleet.cheap();
  const asks = "if grep -q '^Yes' /tmp/brief; then touch notes.md; else echo 'Sure?' > /outbox/question.txt; fi";
  await fleet.add({ waived: asks, plain: { run: asks, proof: 'red-green' } });
  await fleet.assay('wave');
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ASSAY, 'mcp'], cwd: fleet.dir, env: fleet.env }),
  );
  onTestFinished(() => client.close());
  const tool = async (name, input) => JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);
  const { call } = await serve(fleet);
  const [{ id: project }] = (await call('/api/projects')).body.projects;
  const post = async (path, body = {}) => (await call(`/api/projects/${project}${path}`, body)).body;

  expect(await tool('assay_answer_task', { id: 'waived', text: 'Yes' })).toMatchObject({ code: 'needs-person' });
  expect(await tool('assay_amend_task', { id: 'plain', text: 'More' })).toMatchObject({ code: 'needs-person' });
  expect(await tool('assay_answer_task', { id: 'plain', text: 'No' })).toMatchObject({ state: 'queued' });
  expect(await post('/tasks/waived/answer', { text: 'Yes', attempt: 1 })).toMatchObject({ state: 'queued' });
  await fleet.assay('wave');
  expect(await tool('assay_amend_task', { id: 'waived', text: 'More' })).toMatchObject({
    id: 'waived-amend',
    after: ['waived'],
  });
  expect(await post('/tasks/waived/amend', { text: 'More' })).toMatchObject({ id: 'waived-amend-2' });
  const proofOf = async (id) => (await tool('assay_show_task', { id })).options.proof;
  expect([await proofOf('waived-amend'), await proofOf('waived-amend-2')]).toEqual(['red-green', 'unchanged']);

  expect((await post('/tasks/waived/revert')).dependents).toHaveLength(2);
  await until(async () => (await tool('assay_show_task', { id: 'waived' })).state === 'reverted');
  const plan = await post('/plans', { goal: script(writesPlan(SOUND)) });
  expect((await post(`/plans/${plan.id}/accept`)).tasks).toMatchObject([{ id: 'one' }, { id: 'two' }]);
  expect((await post('/checklists', { checklist: '- [ ] Tidy up' })).tasks).toHaveLength(1);
  expect(await tool('assay_import_checklist', { checklist: '1. [ ] Tidy up' })).toMatchObject({
    tasks: [],
    known: [{}],
  });
});
