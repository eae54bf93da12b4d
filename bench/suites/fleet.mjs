import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { counted, importTasks, initialised, names, plainFiles, policy } from '../backlogs.mjs';
import { assay, ENV, folder, race, repository, run } from '../measure.mjs';

// Each has eight old tests that compute, and templates from which a task adds one function and its test.
const NODE = {
  runner: 'node',
  test: 'node --test',
  paths: ['src/NAME.mjs', 'test/NAME.test.mjs'],
  source: 'export const NAME = (n) => n * 2;\n',
  tests: (busy) => `import assert from 'node:assert/strict';
import test from 'node:test';
import { NAME } from '../src/NAME.mjs';
test('NAME', () => {\n${busy ? '  let sum = 0;\n  for (let i = 0; i < 1e8; i++) sum += i % 7;\n  assert.ok(sum);\n' : ''}  assert.equal(NAME(3), 6);\n});\n`,
};
// node:test starts a process for each file, so at 120 tasks its suite would be many times longer.
const PYTEST = {
  runner: 'pytest',
  test: '/usr/bin/python3 -B -m pytest -q -p no:cacheprovider',
  paths: ['NAME.py', 'tests/test_NAME.py'],
  source: 'def NAME(n):\n    return n * 2\n',
  tests: (busy) =>
    `from NAME import NAME\n\ndef test_NAME():\n${busy ? '    assert sum(range(8_000_000))\n' : ''}    assert NAME(3) == 6\n`,
};

async function wave({ runner, test, paths, source, tests }, count, atMost) {
  const apply = paths
    .map((path, index) => `sed "s/NAME/$name/g" ${index}.txt > ${path.replace('NAME', () => '$name')}`)
    .join('; ');
  const old = names('old', 8).flatMap((name) =>
    [source, tests(true)].map((text, index) => [paths[index], text].map((part) => part.replaceAll('NAME', name))),
  );
  const agent = `name=$(sed -n 's/^Add \\(new[0-9]*\\)$/\\1/p'); ${apply}`;
  const files = {
    ...Object.fromEntries(old),
    '0.txt': source,
    '1.txt': tests(false),
    'assay.toml': policy(`run = "${test}"\nrunner = "${runner}"`, agent),
  };
  const loop = `for name in "$@"; do
    git switch -q -c $name; ${apply}; git add -A; git commit -q -m $name; ${test}
    git switch -q main; git merge -q $name; ${test}
  done`;
  const contenders = {
    ours() {
      const cwd = initialised(files);
      importTasks(cwd, names('Add new', count));
      return { command: assay('wave'), cwd };
    },
    theirs: () => ({ command: ['sh', '-ec', loop, 'sh', ...names('new', count)], cwd: repository(files) }),
  };
  return {
    work: `${count} tasks land (${runner})`,
    ...(await race(contenders, 1)),
    peer: 'a shell loop',
    atMost,
  };
}

/** A log of landed tasks, written straight into the database in the log's own format. */
function longLog(dir, tasks, events) {
  importTasks(dir, names('Task ', tasks));
  const database = new Database(join(dir, '.git/assay/log.db'));
  const insert = database.prepare('INSERT INTO log VALUES (?, ?, ?)');
  let { seq, line } = database.prepare('SELECT seq, line FROM log ORDER BY seq DESC').get();
  const append = (event) => {
    const prev = createHash('sha256').update(line).digest('hex');
    line = JSON.stringify({ v: 1, seq: ++seq, time: new Date().toISOString(), prev, ...event });
    insert.run(seq, event.type, line);
  };
  const commit = run(['git', 'rev-parse', 'HEAD'], dir).trim();
  database.transaction(() => {
    for (let index = 1; index <= tasks; index++) {
      const task = `t${index}`;
      append({ type: 'task.started', task, attempt: 1, stage: 'impl', agent: 'instant', base: commit });
      for (let turn = 3; turn < events / tasks; turn++)
        append({ type: 'task.spent', task, usage: { inputTokens: 900, outputTokens: 90 } });
      append({ type: 'task.landed', task, commit });
    }
  })();
  database.close();
  return dir;
}

async function* status(large) {
  const fresh = () => initialised({ 'assay.toml': policy('run = "true"', 'date +%N > stamp') });
  const [empty, long] = [fresh(), longLog(fresh(), 1000, 100_000)];
  const longer = large && longLog(fresh(), 10_000, 1_000_000);
  const statusIn = (cwd) => () => ({ command: assay('status'), cwd });
  // The first read builds the tables from the whole log, as after `log rebuild`.
  const first = await race(
    { empty: statusIn(empty), long: statusIn(long), ...(longer && { longer: statusIn(longer) }) },
    1,
  );
  const bare = () => ({ command: [process.execPath, '-e', '0'] });
  const times = await race(
    { bare, empty: statusIn(empty), long: statusIn(long), ...(longer && { longer: statusIn(longer) }) },
    21,
  );
  yield { work: '`status`', ours: times.empty, peer: 'a bare Node start', theirs: times.bare, atMost: 2 };
  const beside = { peer: 'an empty project', theirs: times.empty, mbAtMost: 200 };
  yield { work: '`status`, 1,000 tasks and 100,000 events', ours: times.long, ...beside, atMost: 2 };
  if (longer) yield { work: '`status`, 10,000 tasks and 1,000,000 events', ours: times.longer, ...beside, atMost: 2 };
  yield { work: 'rebuilding all state from 100,000 events', ours: first.long, ...beside };

  const doIn = (cwd) => () => ({ command: assay('do', 'Stamp', '--proof', 'unchanged'), cwd });
  const done = await race({ empty: doIn(empty), long: doIn(long) }, 3);
  yield { work: '`do`, 1,000 tasks and 100,000 events', ours: done.long, ...beside, theirs: done.empty };
}

/** From the moment that a task is claimed to its agent's first line, with the baseline known. */
async function laneStart(count, rounds) {
  const agent = 'echo started; date +%N > stamp';
  const cwd = initialised({ ...plainFiles(count), 'assay.toml': policy('run = "true"', agent) });
  run(['git', 'gc', '-q'], cwd);
  const json = (...args) => JSON.parse(run(assay(...args, '--json'), cwd));
  const worktree = () => ({ command: ['git', 'worktree', 'add', '-q', '--detach', folder()], cwd });
  const samples = { ours: [], theirs: [] };
  json('do', 'Warm up', '--proof', 'unchanged');
  for (let round = 0; round < rounds; round++) {
    const { id, attempts } = json('do', 'Stamp', '--proof', 'unchanged');
    samples.ours.push(Date.parse(json('task', 'logs', id).transcript[0].time) - Date.parse(attempts[0].started));
    samples.theirs.push((await race({ worktree }, 1)).worktree.ms);
  }
  const median = (all) => ({ ms: all.sort((a, b) => a - b)[all.length >> 1] });
  const [work, peer] = [`a lane starts, ${counted(count)} files`, '`git worktree add`'];
  return { work, ours: median(samples.ours), peer, theirs: median(samples.theirs), atMost: 0.5 };
}

/** The processor time that a wave takes while its one ready task's agent sleeps. */
async function waiting(count, ms) {
  const cwd = initialised({ 'assay.toml': policy('run = "true"', 'echo started; sleep 600') });
  importTasks(cwd, names('Task ', count), 'c');
  const [program, ...args] = assay('wave');
  const child = spawn(program, args, { cwd, env: ENV, stdio: 'ignore' });
  const ended = once(child, 'exit');
  const logs = ['sh', '-c', '"$@" 2>&1 || true', 'sh', ...assay('task', 'logs', 'c0')];
  while (child.exitCode === null && !run(logs, cwd).includes('started')) await sleep(500);
  const proc = (name) => readFileSync(`/proc/${child.pid}/${name}`, 'utf8');
  // User and system time, its own and that of the children that have ended, in hundredths of a second.
  const used = () =>
    proc('stat')
      .split(') ')[1]
      .split(' ')
      .slice(11, 15)
      .reduce((sum, ticks) => sum + 10 * ticks, 0);
  const before = used();
  await sleep(ms);
  const ours = { ms: used() - before, mb: Number(/VmHWM:\s*(\d+)/.exec(proc('status'))[1]) / 1024 };
  child.kill('SIGINT');
  await ended;
  const work = `processor time of a wave that waits, ${counted(count)} chained tasks`;
  return { work, ours, peer: 'the time that it waits', theirs: { ms }, atMost: 0.01 };
}

export default async function* ({ large }) {
  yield* status(large);
  yield await waiting(2000, 15_000);
  yield await laneStart(20_000, 3);
  yield await wave(NODE, 12, 0.25);
  if (large) yield await wave(PYTEST, 120, 0.4);
}
