import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { blocksIn } from '../support/docs.ts';
import { addFunction, Fleet } from '../support/fleet.ts';
import { KEY, scriptedModel, TOKENS } from '../support/model.ts';
import { pathWithOnly, policyOf } from './lane.ts';

const PLACEHOLDER = 'added-by-the-assay-proxy';
const [MODELS, FORMATTER, GEMINI, OPENCODE] = blocksIn('docs/agents.md', 'toml');

/** Finds a text in the lane, with a pattern that does not itself hold the text. */
function search(label, text) {
  const places = '/proc/[0-9]*/environ /proc/[0-9]*/cmdline /workspace /outbox "$HOME" /tmp /etc /run';
  const pattern = `[${text[0]}]${text.slice(1)}`;
  return `echo ${label}=$({ grep -rlsa '${pattern}' ${places}; env | grep '${pattern}'; } | wc -l)`;
}

async function repositoryWith(agents, check = 'run = "node --test"\nrunner = "node"') {
  const toml = `${agents}\n[[check]]\nname = "test"\n${check}\n`;
  return Fleet.create({ files: { 'assay.toml': toml, 'README.md': 'Trailing  \n', 'CLAUDE.md': 'Prefer tabs.' } });
}

test.each([
  ['Claude Code', 'agent = "claude"'],
  ['Codex', 'agent = "codex"'],
  ['Gemini CLI', GEMINI],
  ['opencode', OPENCODE],
])('%s lands a task, and the key is nowhere in its lane', async (_, agents) => {
  const fleet = await repositoryWith(agents);
  const searches = `${search('keys', KEY)}; ${search('placeholders', PLACEHOLDER)}`;
  // Gemini CLI refuses a command that holds a substitution.
  const script = Buffer.from(`${addFunction('twice')}; ${searches}`).toString('base64');
  const model = await scriptedModel({ commands: [`echo ${script} | base64 -d | sh`] });
  Object.assign(fleet.env, model.env(fleet));

  await fleet.ok('do', 'Add twice', '--id', 't', '--no-exam');
  expect(fleet.landed()).toEqual(['Add twice']);
  expect(fleet.read('src/twice.js')).toContain('n * 2');
  await fleet.ok('receipt', 'verify', 'HEAD');
  const task = await fleet.task('t');
  expect(task.usage.inputTokens).toBe(model.requests.length * TOKENS.input);

  // What the search printed goes to the model as it is, past every redaction.
  const told = model.requests.map(({ body }) => body).join();
  expect(told).toMatch(/keys=0\\+nplaceholders=[1-9]/);
  expect(told).toContain('Prefer tabs.');
  expect(told).not.toContain(KEY);
  for (const { headers } of model.requests) expect(Object.values(headers).join()).toContain(KEY);
  expect(() => execFileSync('grep', ['-rqa', KEY, fleet.base])).toThrow(expect.objectContaining({ status: 1 }));
});

test('the command in the docs lands a task', async () => {
  const fleet = await repositoryWith(FORMATTER, 'run = "true"');
  await fleet.ok('do', 'Trim the README');
  expect(fleet.read('README.md')).toBe('Trailing\n');
});

test('the table of models in the docs is a valid policy', () => {
  expect(policyOf(MODELS).agents.careful).toMatchObject({ kind: 'claude', model: 'opus' });
});

test.each([
  ['claude', 'ANTHROPIC_API_KEY'],
  ['codex', 'OPENAI_API_KEY'],
])('a key that is rejected for %s is named in the summary, and spends no attempt', async (agent, variable) => {
  const fleet = await repositoryWith(`agent = "${agent}"`, 'run = "true"');
  const model = await scriptedModel({ refuse: () => ({ status: 401, body: { error: { message: 'Invalid key' } } }) });
  Object.assign(fleet.env, model.env(fleet));

  const { code, stdout, stderr } = await fleet.assay('do', 'Add twice', '--id', 't');
  expect(code).toBe(2);
  expect(stdout.split(`rejected ${variable} (HTTP 401: Invalid key)`)).toHaveLength(2);
  expect(stderr).not.toMatch(/^\s+at /m);
  const task = await fleet.task('t');
  expect([task.state, task.attempts.filter(({ verdict }) => verdict)]).toEqual(['queued', []]);
});

test('an agent that is not installed gets one message, before anything runs', async () => {
  const fleet = await repositoryWith('agent = "codex"', 'run = "true"');
  fleet.env.PATH = pathWithOnly(fleet, 'git', 'bwrap');
  const { code, stderr } = await fleet.assay('do', 'Add twice');
  expect(code).toBe(2);
  expect(stderr).toMatch(/^error: .*codex, which is not installed.\nhelp: .*npm install -g @openai\/codex.*\n$/);
  expect(fleet.lanes()).toEqual([]);
});
