// A whole day through the command, with the real Claude Code. Only the model and the registry are stood in for.
// TESTS=full adds a day with no kill, and kills each command at one durable step after another until it gets through.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { setsExam, writes } from '../exam/support.ts';
import { Fleet, source, testOf } from '../support/fleet.ts';
import { FULL } from '../support/full.ts';
import { scriptedModel } from '../support/model.ts';
import { startRegistry } from '../support/registry.ts';

const CRASH = `--import=${join(import.meta.dirname, '../support/crash.mjs')}`;
const POLICY = `agent = "claude"
[setup]
run = "npm ci"
inputs = ["package.json", "package-lock.json"]
outputs = ["node_modules"]
[[check]]
name = "test"
run = "node --test"
runner = "node"
`;
const PLAN = `[[task]]
id = "whole"
prompt = "Add whole(cents)"
owns = ["src", "test"]

[[task]]
id = "meaning"
prompt = "Add meaning(), with the package answer"
after = ["whole"]
`;
const [QUESTION, ANSWER, AMENDMENT] = ['Round up or down?', 'Round down.', 'Add one to it.'];
const ROUNDS = source('whole', 'Math.floor(n)');
const EXAM = setsExam({
  solution: { 'src/whole.js': source('whole', 'Math.trunc(n)') },
  visible: {},
  hidden: { 'test/whole.test.js': testOf('whole', 2.5, 2) },
});
const meaning = (body, expected) => ({
  'src/meaning.js': `import answer from 'answer';\n${source('meaning', body)}`,
  'test/meaning.test.js': testOf('meaning', 1, expected),
});

/** What the model has Claude Code run. No later lane makes again what an earlier one left, so that must be there. */
function commandFor(brief) {
  const has = (text) => brief.includes(text);
  if (has('role: PLANNER')) return writes({ '/outbox/plan.toml': PLAN });
  if (has('role: EXAMINER')) return has(QUESTION) && has(ANSWER) ? EXAM : 'sleep 1000';
  if (has(AMENDMENT)) return writes(meaning('answer + 1', 43));
  if (has('Add meaning')) return `npm install answer; ${writes(meaning('answer', 42))}`;
  if (has(ANSWER)) return `cp src/draft.js src/whole.js && rm src/draft.js`;
  return writes({ 'src/draft.js': ROUNDS, '/outbox/question.txt': QUESTION });
}

async function morning() {
  const lock = { name: 'shop', lockfileVersion: 3, packages: { '': { name: 'shop' } } };
  const fleet = await Fleet.create({
    files: {
      'assay.toml': POLICY,
      '.gitignore': 'node_modules\n',
      'package.json': '{ "name": "shop", "type": "module" }\n',
      'package-lock.json': JSON.stringify(lock),
    },
  });
  await startRegistry(fleet);
  const hooks = { afterWork() {} };
  const model = await scriptedModel({
    commands(messages) {
      const brief = JSON.stringify(messages);
      if (messages.some(({ role }) => role === 'tool') && !brief.includes('role: EXAMINER')) hooks.afterWork();
      return [commandFor(brief)];
    },
  });
  Object.assign(fleet.env, model.env(fleet));
  return { fleet, hooks };
}

test.each([...(FULL ? [['calm', false]] : []), ['with kill -9 in every step', true]])(
  'a whole day, %s',
  { timeout: FULL ? 3_600_000 : 600_000 },
  async (_, isKilled) => {
    const { fleet, hooks } = await morning();
    /** Kills the command at that durable step, or else once an agent has done its work and not yet said so. */
    const kill = async (args, at = 0) => {
      const { child, done } = fleet.start(args, { env: { NODE_OPTIONS: CRASH, CRASH_AT: `${at}` } });
      hooks.afterWork = () => at || child.kill('SIGKILL');
      const { signal } = await done;
      hooks.afterWork = () => {};
      return signal === 'SIGKILL';
    };
    /** A person runs the command until the tasks are in these states. */
    const step = async (args, wanted, at) => {
      const isDone = async () => expect.objectContaining(wanted).asymmetricMatch(await fleet.states());
      for (let later = 1; isKilled && FULL && !(await isDone()) && (await kill(args, later)); later += 3);
      if (isKilled && !FULL) expect(await kill(args, at), args.join(' ')).toBe(true);
      const again =
        isKilled && args[1] === 'approve' && (await fleet.states()).meaning === 'admitted' ? ['wave'] : args;
      const { stdout, stderr } = (isKilled && (await isDone())) || (await fleet.assay(...again));
      expect(await fleet.states(), `${args}\n${stdout}${stderr}`).toMatchObject(wanted);
    };

    if (isKilled) expect(await kill(['plan', 'Sell things', '--yes'])).toBe(true);
    const { file, planned, tasks } = await fleet.json('plan', 'Sell things');
    expect([planned.map(({ id }) => id), tasks, await fleet.states()]).toEqual([['whole', 'meaning'], [], {}]);
    writeFileSync(file, `${readFileSync(file)}exam = false\n`);
    await step(['task', 'import', file], { whole: 'queued', meaning: 'queued' }, 1);
    await step(['wave'], { whole: 'needs-answer', meaning: 'queued' });
    await step(['task', 'answer', 'whole', ANSWER], { whole: 'queued' }, 1);
    await step(['wave'], { whole: 'landed', meaning: 'needs-approval' });
    expect((await fleet.ok('task', 'show', 'meaning')).stdout).toContain('+ answer 1.0.0');
    await step(['task', 'amend', 'meaning', AMENDMENT], { meaning: 'queued' }, 1);
    await step(['wave'], { meaning: 'needs-approval' });
    await step(['task', 'approve', 'meaning'], { meaning: 'landed' }, 6);
    expect(fleet.read('src/meaning.js')).toContain('answer + 1');
    expect(JSON.parse(fleet.read('package-lock.json')).packages['node_modules/answer'].version).toBe('1.0.0');
    await step(['task', 'revert', 'meaning'], { meaning: 'reverted', 'meaning-revert': 'landed' }, 8);

    const [first, second] = ['Add whole(cents)', 'Add meaning(), with the package answer'];
    expect(fleet.landed()).toEqual([first, second, `Revert "${second}"`]);
    expect([fleet.git('diff', 'main~2', 'main'), fleet.git('status', '--porcelain')]).toEqual(['', '']);
    expect((await fleet.json('receipt', 'verify', 'main~2')).predicate.exam).toMatchObject({ passed: 1, failed: 0 });
    await fleet.ok('receipt', 'verify', 'main');
    const report = await fleet.json('report');
    expect(report).toMatchObject({ landed: [{ id: 'whole' }, { id: 'meaning-revert' }], waiting: [], failed: [] });
    expect(report.cancelled).toMatchObject([{ id: 'meaning', state: 'reverted' }]);
    expect((await fleet.json('task', 'list')).tasks.map(({ attemptsSpent }) => attemptsSpent)).toEqual([0, 0, 0]);
    expect(await fleet.json('log', 'verify')).toMatchObject({ valid: true });
    expect(fleet.lanes()).toEqual([]);
  },
);
