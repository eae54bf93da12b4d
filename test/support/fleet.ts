import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Rig, until } from './rig.ts';

/** An agent that runs the lines of its brief which start with "RUN: ", so each task's prompt scripts its own lane. */
const PUPPET = ['sh', '-c', 'cat > /tmp/brief; sed -n "s/^RUN: //p" /tmp/brief | sort -u > /tmp/script; . /tmp/script'];

/** Holds a lane until the test calls `release`. */
export const WAIT = 'touch /outbox/waiting; until [ -e /outbox/go ]; do sleep 0.1; done';

export const script = (line, title = 'Do it') => `${title}\nRUN: ${line}`;

export const put = (path, text) =>
  `mkdir -p "$(dirname ${path})"; echo ${Buffer.from(text).toString('base64')} | base64 -d > ${path}`;

export const source = (name, body) => `export const ${name} = (n) => ${body};\n`;

export const testOf = (name, input, expected) => `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${name} } from '../src/${name}.js';

test('${name} of ${input}', () => {
  assert.equal(${name}(${input}), ${expected});
});
`;

/** Adds a function that multiplies by `factor`, with its test. */
export const addFunction = (name, factor = 2) =>
  `${put(`src/${name}.js`, source(name, `n * ${factor}`))}; ${put(`test/${name}.test.js`, testOf(name, 3, 3 * factor))}`;

const NODE_CHECK = 'run = "node --test"\nrunner = "node"';

export const policy = ({ check = NODE_CHECK, top = '', more = '' } = {}) => `agent = "puppet"
${top}
[[check]]
name = "test"
${check}

[agents.puppet]
command = ${JSON.stringify(PUPPET)}
${more}
`;

export class Fleet extends Rig {
  /** A small project with one passing test, after `assay init`. */
  static async create({ files = {}, ...options } = {}) {
    const fleet = new Fleet({
      'package.json': '{ "type": "module" }\n',
      'src/same.js': source('same', 'n'),
      'test/same.test.js': testOf('same', 1, 1),
      'assay.toml': policy(options),
      ...files,
    });
    fleet.git('init', '-q', '-b', 'main');
    await fleet.ok('init');
    fleet.first = fleet.commit({}, 'Start');
    return fleet;
  }

  /** The same with a check that costs almost nothing, for tests of the fleet and not of the judge. Use `--proof unchanged`. */
  static cheap({ run = 'true', ...options } = {}) {
    return Fleet.create({ check: `run = ${JSON.stringify(run)}`, ...options });
  }

  /** Imports tasks that need no proof. Each is a script, or {run, ...options}. */
  async add(tasks) {
    const tables = Object.entries(tasks).map(([id, task]) => {
      const { run, ...options } = typeof task === 'string' ? { run: task } : task;
      const keys = Object.entries({ id, prompt: script(run, id), proof: 'unchanged', ...options });
      return ['[[task]]', ...keys.map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join('\n');
    });
    await this.ok('task', 'import', join(this.folder('backlog', { 'tasks.toml': tables.join('\n\n') }), 'tasks.toml'));
  }

  task(id) {
    return this.json('task', 'show', id);
  }

  async states() {
    return Object.fromEntries((await this.json('task', 'list')).tasks.map(({ id, state }) => [id, state]));
  }

  /** The subjects of the commits that landed, oldest first. */
  landed() {
    return this.git('log', '--reverse', '--format=%s', `${this.first}..main`).split('\n').filter(Boolean);
  }

  async events(type) {
    return (await this.json('log', 'show', '--last', '100000')).events.filter((event) => event.type === type);
  }

  async transcript(id, attempt) {
    return (await this.ok('task', 'logs', id, ...(attempt ? ['--attempt', `${attempt}`] : []))).stdout;
  }

  lanes() {
    const root = join(this.env.ASSAY_HOME, 'state/lanes');
    const projects = existsSync(root) ? readdirSync(root) : [];
    return projects.flatMap((project) => readdirSync(join(root, project)).map((lane) => join(root, project, lane)));
  }

  /** The folder of a lane, once it has reached WAIT. */
  waiting(id, attempt = 1) {
    const isIt = (lane) => lane.endsWith(`/${id}@${attempt}`) && existsSync(join(lane, 'outbox/waiting'));
    return until(() => this.lanes().find(isIt), `lane ${id}@${attempt}`);
  }

  async release(id, attempt = 1) {
    writeFileSync(join(await this.waiting(id, attempt), 'outbox/go'), '');
  }

  /** Processes that still have one of this test's folders mounted, or belong to its user. */
  processes() {
    const mentions = (pid, file) => {
      try {
        return readFileSync(`/proc/${pid}/${file}`, 'latin1').includes(this.base.split('/').at(-1));
      } catch {
        return false;
      }
    };
    return readdirSync('/proc').filter(
      (pid) => /^\d+$/.test(pid) && (mentions(pid, 'mountinfo') || mentions(pid, 'environ')),
    );
  }
}
