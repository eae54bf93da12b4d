// From asking for the page, in a browser with nothing cached, until its first view has been drawn.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { launchChromium } from '../../test/support/chromium.mjs';
import { assay, ENV, folder, repository, run } from '../measure.mjs';

const ROUNDS = 5;
const POLICY = `agent = "writer"
[[check]]
name = "test"
run = "true"
[agents.writer]
command = ["sh", "-c", "cat > note-$(date +%s%N).txt"]
`;
/** So that the Fleet's lists are full. The other tasks wait in the queue. */
const LANDED = 8;
const times = (many, make) => Array.from({ length: many }, (_, index) => make(index));

const node = (id, code) => `§ACT 0xN${id} { ::EXEC<JS> { return ${code} } ::OUT { $0xV${id}: Type<Int> } }`;
const SHAPES = {
  chain: (many) => times(many, (n) => node(n, n ? `$0xV${n - 1} + 1` : 0)),
  mesh: (many) => times(many, (n) => node(n, n ? `($0xV${n >> 1} + $0xV${Math.max(0, n - 17)}) % 99` : 1)),
};

/** Each has a home of its own, so that its server knows no other project. */
function makeProject() {
  const dir = repository({ 'assay.toml': POLICY });
  const env = { ASSAY_HOME: folder(), ASSAY_TOKEN: 'bench' };
  return { dir, env, assay: (...args) => run(assay(...args), dir, env) };
}

function withTasks(many) {
  const project = makeProject();
  const add = (count) => {
    const tasks = times(count, (n) => `[[task]]\nprompt = "Write note ${n}"\nproof = "unchanged"\n`);
    project.assay('task', 'import', `${folder({ 'tasks.toml': tasks.join('') })}/tasks.toml`);
  };
  add(LANDED);
  project.assay('wave');
  if (many > LANDED) add(many - LANDED);
  return project;
}

/** Each tenth task is cancelled, and the next comes after it, so that the inbox is full. */
function withInbox(many) {
  const project = withTasks(LANDED);
  const task = (n) => `[[task]]\nid = "n${n}"\nprompt = "Note ${n}"\n${n % 10 ? `after = ["n${n - 1}"]\n` : ''}`;
  project.assay('task', 'import', `${folder({ 'tasks.toml': times(many - LANDED, task).join('') })}/tasks.toml`);
  project.assay('task', 'cancel', ...times(Math.floor(many / 10), (n) => `n${n * 10}`));
  return project;
}

function withRun(nodes) {
  const project = makeProject();
  if (nodes) project.assay('pipeline', 'run', `${folder({ 'run.ae': `§ROOT 0xFF {\n${nodes.join('\n')}\n}` })}/run.ae`);
  project.assay('pipeline', 'lens', ...(nodes ? [] : ['--empty']));
  return project;
}

/** A new server each time, so that no view is warm. Its start is not timed. */
async function visit(browser, { dir, env }, view, shown) {
  const [program, ...args] = assay('serve', '--port', '0');
  const server = view !== 'file' && spawn(program, args, { cwd: dir, env: { ...ENV, ...env } });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  try {
    await page.addInitScript(watchFor, shown);
    await page.goto(server ? await addressOf(server, view) : pathToFileURL(`${dir}/lens.html`).href);
    return await page.evaluate(() => window.drawn);
  } finally {
    await page.close();
    if (server) await Promise.all([once(server, 'exit'), server.kill()]);
  }
}

async function addressOf(server, view) {
  const [line] = await once(createInterface(server.stdout), 'line');
  const [url] = /http:\S+/.exec(line);
  const { home } = await (await fetch(`${url}/api/projects`, { headers: { authorization: 'Bearer bench' } })).json();
  return `${url}/#/${home}/${view}`;
}

/** Runs in the page. The second frame begins once the first, which holds the element, is painted. */
function watchFor(selector) {
  localStorage.setItem('assay.token', 'bench');
  window.drawn = new Promise((resolve) => {
    const look = () =>
      requestAnimationFrame(document.querySelector(selector) ? () => resolve(performance.now()) : look);
    look();
  });
}

async function compare(browser, work, view, [full, shown], [other, otherShown, peer]) {
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await visit(browser, full, view, shown));
    theirs.push(await visit(browser, other, view, otherShown));
  }
  const median = (all) => ({ ms: all.sort((a, b) => a - b)[all.length >> 1] });
  return { work, ours: median(ours), peer, theirs: median(theirs) };
}

export default async function* ({ large }) {
  const browser = await launchChromium();
  try {
    const [few, most] = [withInbox(100), large ? 10_000 : 1000];
    const backlog = withInbox(most);
    for (const [name, view, shown] of [
      ['The first screen', 'inbox', '.decision'],
      ["A task's page", 'tasks/t1', '.diff'],
    ]) {
      const work = `${name}, ${most.toLocaleString('en-US')} tasks`;
      yield { ...(await compare(browser, work, view, [backlog, shown], [few, shown, '100 tasks'])), atMost: 2 };
    }
    const empty = [withRun(), '.empty', 'the same view, empty'];
    for (const many of large ? [1000, 10_000] : [1000]) {
      const [size, atMost] = [many.toLocaleString('en-US'), many === 1000 ? 3 : undefined];
      const row = async (...args) => ({ ...(await compare(browser, ...args, empty)), atMost });
      const tasks = withTasks(many);
      yield await row(`Fleet, ${size} tasks`, 'fleet', [tasks, '.row']);
      if (atMost) yield await row(`Tasks, ${size} tasks`, 'tasks', [tasks, '.row']);
      for (const shape of atMost ? ['chain', 'mesh'] : ['mesh']) {
        const ran = withRun(SHAPES[shape](many));
        yield await row(`Lens, a ${shape} of ${size} nodes`, 'lens', [ran, '.box']);
        if (shape === 'mesh') yield await row(`Lens as a file, a mesh of ${size} nodes`, 'file', [ran, '.box']);
      }
    }
  } finally {
    await browser.close();
  }
}
