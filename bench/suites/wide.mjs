// Each feature of tasks through each interface that reaches it, beside the same in a project a tenth of the size.
// The library, REST and MCP are timed call by call in a process that is already running.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { counted, importTasks, initialised, names, plainFiles, policy } from '../backlogs.mjs';
import { ASSAY, assay, ENV, folder, race, run, writeFiles } from '../measure.mjs';

const SMALL = { tasks: 200, files: 500 };
const ROUNDS = 3;
const AGENT = `echo done; if [ $ASSAY_ROLE = planner ]; then printf '[[task]]\\nid = "p%s"\\nprompt = "Step"\\n' $(date +%N) > /outbox/plan.toml
else date +%N > stamp$(date +%N).txt; fi`;
let unique = 0;

const checklistOf = ({ tasks }) => names(`- [ ] Item ${++unique}-`, tasks / 10).join('\n');
const checklistFile = (size) => join(folder({ 'todo.md': checklistOf(size) }), 'todo.md');

/** Each says how an interface reaches the feature, if it does. `before` is not timed. */
const FEATURES = {
  status: () => ({ command: ['status'], library: ['tasks.status'], rest: ['fleet'], mcp: ['status'] }),
  report: () => ({ command: ['report'], library: ['tasks.report'], rest: ['report'], mcp: ['report'] }),
  inbox: () => ({ rest: ['inbox'] }),
  list: () => ({ command: ['task', 'list'], library: ['tasks.list'], rest: ['tasks'], mcp: ['list_tasks'] }),
  show: () => ({
    command: ['task', 'show', 'c9'],
    library: ['tasks.show', 'c9'],
    rest: ['tasks/c9'],
    mcp: ['show_task', { id: 'c9' }],
  }),
  diff: () => ({ command: ['task', 'diff', 't1'], library: ['tasks.diff', 't1'], rest: ['tasks/t1/diff'] }),
  'verify a receipt': ({ landed }) => ({
    command: ['receipt', 'verify', landed],
    library: ['receipts.verify', landed],
    rest: [`receipts/${landed}`],
    mcp: ['verify_receipt', { revision: landed }],
  }),
  'verify the log': () => ({ command: ['log', 'verify'], library: ['events.verify'], rest: ['chain'] }),
  'judge the checkout': ({ dir }) => ({
    before: () => writeFiles(dir, { 'd0/f0.txt': `${++unique}\n` }),
    command: ['judge', '--worktree'],
    library: ['judge.worktree'],
    mcp: ['judge_worktree'],
  }),
  do: () => ({ command: ['do', 'Stamp', '--proof', 'unchanged'] }),
  plan: () => ({ command: ['plan', 'A goal', '--json'], library: ['tasks.plan', 'A goal'] }),
  add: () => ({
    command: ['task', 'add', 'More'],
    library: ['tasks.add', { prompt: 'More' }],
    rest: ['tasks', { prompt: 'More' }],
    mcp: ['add_task', { prompt: 'More' }],
  }),
  amend: () => ({
    command: ['task', 'amend', 't1', 'Again'],
    library: ['tasks.amend', 't1', 'Again'],
    rest: ['tasks/t1/amend', { text: 'Again' }],
    mcp: ['amend_task', { id: 't1', text: 'Again' }],
  }),
  'import a checklist': ({ size }) => ({
    command: ['task', 'import', checklistFile(size)],
    library: ['tasks.import', checklistFile(size)],
    rest: ['checklists', { checklist: checklistOf(size) }],
    mcp: ['import_checklist', { checklist: checklistOf(size) }],
  }),
};

function start(dir, ...words) {
  const [program, ...args] = assay(...words);
  const env = { ...ENV, ASSAY_TOKEN: 'bench' };
  const child = spawn(program, args, { cwd: dir, env, stdio: ['pipe', 'pipe', 'ignore'] });
  const [lines, ended] = [createInterface(child.stdout)[Symbol.asyncIterator](), once(child, 'exit')];
  return {
    send: (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`),
    line: async () => (await lines.next()).value,
    mb: () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024,
    close: () => child.kill() && ended,
  };
}

/** Each opens a project, and gives `call`, which throws where the call fails. */
const INTERFACES = {
  command: (cwd) => ({
    measure: async (words) => (await race({ ours: () => ({ command: assay(...words), cwd }) }, 1)).ours,
  }),
  async library(dir) {
    const door = await createRequire(import.meta.url)(join(dirname(ASSAY), 'index.js')).openAssay(dir);
    const find = (name) => name.split('.').reduce((part, key) => part[key], door);
    return { call: ([name, ...args]) => find(name)(...args), close: () => door.close() };
  },
  async rest(dir) {
    const server = start(dir, 'serve', '--port', '0');
    const [url] = /http:\S+/.exec(await server.line());
    const ask = async (path, body) => {
      const headers = { authorization: 'Bearer bench', 'content-type': 'application/json' };
      const answer = await fetch(`${url}/api/${path}`, {
        headers,
        ...(body && { method: 'POST', body: JSON.stringify(body) }),
      });
      if (!answer.ok) throw new Error(`${path}: ${await answer.text()}`);
      return answer.json();
    };
    const { home } = await ask('projects');
    return { ...server, call: ([path, body]) => ask(`projects/${home}/${path}`, body) };
  },
  async mcp(dir) {
    const server = start(dir, 'mcp');
    const ask = async (method, params) => {
      server.send({ id: ++unique, method, params });
      const line = await server.line();
      const { result } = JSON.parse(line);
      if (!result || result.isError) throw new Error(line);
    };
    const clientInfo = { name: 'bench', version: '1' };
    await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
    server.send({ method: 'notifications/initialized' });
    return { ...server, call: ([tool, args = {}]) => ask('tools/call', { name: `assay_${tool}`, arguments: args }) };
  },
};

function project(times) {
  const size = { tasks: SMALL.tasks * times, files: SMALL.files * times };
  const dir = initialised({ ...plainFiles(size.files), 'assay.toml': policy('run = "true"', AGENT) });
  run(assay('do', 'Stamp', '--proof', 'unchanged'), dir);
  importTasks(dir, names('Task ', size.tasks), 'c');
  return { dir, size, landed: run(['git', 'rev-parse', 'HEAD'], dir).trim() };
}

async function timed({ measure, call, mb }, request) {
  if (measure) return measure(request);
  const started = performance.now();
  await call(request);
  return { ms: performance.now() - started, mb: mb?.() };
}

export default async function* () {
  const projects = [project(1), project(10)];
  yield `| Each with ${counted(10 * SMALL.tasks)} chained tasks and ${counted(10 * SMALL.files)} files | | | | | |`;
  const outer = process.env;
  // The library reads this process's own.
  process.env = ENV;
  for (const [face, open] of Object.entries(INTERFACES)) {
    const clients = await Promise.all(projects.map(({ dir }) => open(dir)));
    try {
      for (const [feature, requestsFor] of Object.entries(FEATURES)) {
        const samples = [[], []];
        for (let turn = 0; turn < 2 * ROUNDS; turn++) {
          const { before, [face]: request } = requestsFor(projects[turn % 2]);
          before?.();
          if (request) samples[turn % 2].push(await timed(clients[turn % 2], request));
        }
        const [theirs, ours] = samples.map((all) => all.sort((a, b) => a.ms - b.ms)[ROUNDS >> 1]);
        if (ours) yield { work: `${feature} (${face})`, ours, peer: 'a tenth of the size', theirs, atMost: 10 };
      }
    } finally {
      for (const { close } of clients) await close?.();
    }
  }
  process.env = outer;
}
