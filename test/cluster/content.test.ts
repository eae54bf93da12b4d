import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { examined, HALF_DONE, MARK, outline, PROMPT, RIGHT, writes } from '../exam/support.ts';
import { team } from '../github/team.ts';
import { byCases, SUM, WRONG, wiring } from '../modules/workspace.ts';
import { act, js, root } from '../pipeline/support.ts';
import { Fleet, put } from '../support/fleet.ts';
import { slow } from '../support/full.ts';
import { Rig, until, writeFiles } from '../support/rig.ts';
import { Cluster, filesUnder, useTemporal } from './cluster.ts';

const temporal = useTemporal();

test('an exam that one worker checked catches half-done work on another, and its tests land', async () => {
  const worker = `if test -e test/edges.test.js; then ${writes(RIGHT)}; else ${writes(HALF_DONE)}; fi`;
  const cluster = await Cluster.create(temporal, { fleet: await examined({ worker }) });
  const { fleet } = cluster;
  const workers = [];
  for (const name of ['a', 'b']) workers.push(await cluster.worker(name, { args: ['--lanes', '1'] }));
  await fleet.ok('task', 'add', PROMPT);
  await cluster.wave().done;
  const task = await fleet.task('t1');
  expect(outline(task)).toEqual(['refused exam-failed', 'admitted']);
  expect(task.state).toBe('landed');
  expect(fleet.read('test/edges.test.js')).toContain('rounds to the nearest cent');
  expect(fleet.git('log', '-p', 'main')).not.toContain(MARK);
  expect(workers.flatMap((one) => one.started())).toHaveLength(3);
});

slow("submodules and LFS files travel, and copied files are the worker's own", async () => {
  const sees = 'grep -qx deep lib/inner/depth && grep -q weights model.bin && grep -q workers-own .env';
  const cluster = await Cluster.create(temporal, {
    run: sees,
    files: { '.gitignore': '.env\n', '.env': 'KEY=the-users-own\n' },
    more: '[setup]\ncopy = [".env"]',
  });
  const { fleet } = cluster;
  const git = (rig, ...args) => rig.git('-c', 'protocol.file.allow=always', 'submodule', ...args);
  const lib = Rig.repo({ version: 'pinned\n' });
  git(lib, 'add', Rig.repo({ depth: 'deep\n' }).dir, 'inner');
  lib.commit();
  git(fleet, 'add', lib.dir, 'lib');
  fleet.git('lfs', 'install', '--local');
  fleet.commit({ '.gitattributes': '*.bin filter=lfs -text\n', 'model.bin': 'weights\n' });
  await fleet.ok('trust');
  const worker = await cluster.worker('a', { args: ['--trust'] });
  execFileSync('git', ['lfs', 'install', '--skip-repo'], { env: worker.env, cwd: worker.env.HOME });
  await fleet.add({ t: `${sees} && echo more weights > new.bin` });

  expect((await cluster.wave().done).code).toBe(2);
  const [, mirror] = /Put the file in (\S+), on the worker's machine/.exec(worker.output);
  writeFiles(mirror, { '.env': 'KEY=the-workers-own\n' });
  expect((await cluster.wave().done).stdout).toContain('lib/inner is a submodule whose commit your checkout lacks');
  git(fleet, 'update', '--init', '--recursive');
  const { code, stdout } = await cluster.wave().done;
  expect(code, stdout).toBe(0);
  expect(fleet.git('show', 'main:new.bin')).toContain('oid sha256:');
  expect(fleet.read('new.bin')).toBe('more weights\n');
});

slow('tasks land on a feature branch, with its generated files made again on a worker', async () => {
  const more = '[[generated]]\nfiles = ["all.out"]\nrun = "cat *.in > all.out"';
  const cluster = await Cluster.create(temporal, { files: { '0.in': '0\n', 'all.out': '0\n' }, more });
  const { fleet } = cluster;
  fleet.git('branch', 'feature');
  const first = await cluster.worker('a');
  const task = (name) => ({ run: `echo ${name} > ${name}.in; cat *.in > all.out`, onto: 'feature' });
  await fleet.add({ a: task('a'), b: task('b') });
  const { code, stdout } = await cluster.wave().done;
  expect(code, stdout).toBe(0);
  expect(fleet.git('show', 'feature:all.out')).toBe('0\na\nb');
  expect(first.started().sort()).toEqual(['a', 'b']);
});

slow('a base that one worker has measured is measured again only by one with other labels', async () => {
  const cluster = await Cluster.create(temporal, { run: 'date +%N' });
  const workers = [];
  for (const [name, label] of ['aa', 'ba', 'cc']) {
    workers.push(await cluster.worker(name, { args: ['--labels', label] }));
    await workers.at(-1).stop();
  }
  const wave = cluster.wave('--watch');
  for (const [index, worker] of workers.entries()) {
    await worker.start();
    await cluster.fleet.add({ [`t${index}`]: `echo > t${index}` });
    await until(() => wave.output.stderr.includes(`t${index} landed`));
    await worker.stop();
  }
  const runsOf = ({ env }) => {
    const paths = filesUnder(join(env.ASSAY_HOME, 'state/mirrors')).filter((path) => path.includes('/memo/'));
    return paths.filter((path) => readFileSync(path, 'utf8').includes('"stage":"check"')).length;
  };
  expect(workers.map(runsOf)).toEqual([2, 1, 2]);
});

slow('modules and a pipeline check are judged on a worker', async () => {
  const call = act('B', 'm.double', { language: 'MODULE', inputs: '$x: Ref($0xA)' });
  const flow = root(js('A', 'return { n: 10 }'), call);
  const files = { ...wiring('m'), ...byCases('m'), 'flow.ae': flow };
  const fleet = await Fleet.cheap({ files, more: '[[check]]\nname = "flow"\npipeline = "flow.ae"' });
  const cluster = await Cluster.create(temporal, { fleet });
  await cluster.worker('a');
  const task = (text) => ({ run: put('modules/m/run.js', text), attempts: 1 });
  await fleet.add({ wrong: task(WRONG), right: task(SUM) });
  const { stdout } = await cluster.wave().done;
  expect(await fleet.states(), stdout).toEqual({ wrong: 'failed', right: 'landed' });
  const { steps } = (await fleet.json('receipt', 'verify', 'main')).predicate;
  expect(steps).toContainEqual({ step: 'modules', status: 'passed' });
});

slow('work that a worker judged lands through a pull request', async () => {
  const { fleet, forge, verified } = await team();
  const cluster = await Cluster.create(temporal, { fleet });
  const worker = await cluster.worker('a', { args: ['--trust'] });
  fleet.git('push', '-q', 'origin', 'main');
  await fleet.add({ a: 'echo a > a.txt', b: 'echo b > b.txt' });
  const { code, stdout } = await cluster.wave().done;
  expect(code, stdout).toBe(0);
  const { valid, predicate } = await verified(forge.git('rev-parse', 'main'));
  expect([valid, predicate.workers[0].name]).toEqual([true, worker.name]);
});

slow("a worker follows the user's own ignore rules as they change, and change back", async () => {
  const cluster = await Cluster.create(temporal);
  const { fleet } = cluster;
  await cluster.worker('a');
  for (const [index, ignored] of ['a', 'b', 'a'].entries()) {
    fleet.write({ '.git/info/exclude': `*.${ignored}\n` });
    await fleet.add({ [`t${index}`]: `touch ${index}.a ${index}.b` });
    expect((await cluster.wave().done).code).toBe(0);
  }
  expect(fleet.git('ls-files', '*.a', '*.b')).toBe('0.b\n1.a\n2.b');
});
