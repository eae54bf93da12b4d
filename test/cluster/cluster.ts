import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { orElse } from '../../src/util/errors.ts';
import { removeFolder } from '../../src/util/files.ts';
import { PACKAGES, startTemporal } from '../support/cluster-servers.mjs';
import { Fleet } from '../support/fleet.ts';
import { ASSAY, until } from '../support/rig.ts';

const NAMESPACES = Array.from({ length: 16 }, (_, index) => `test${index}`);

/** One server for a file. Each test has a namespace of its own there, and so its own workers. */
export function useTemporal() {
  const temporal = { folder: mkdtempSync(join(tmpdir(), 'assay-test-')), free: [...NAMESPACES] };
  beforeAll(async () => void Object.assign(temporal, await startTemporal(temporal.folder, NAMESPACES)));
  afterAll(async () => {
    await temporal.stop?.();
    await removeFolder(temporal.folder);
  });
  return temporal;
}

export function filesUnder(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((path) => join(folder, path));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

function installPackages({ ASSAY_HOME }) {
  mkdirSync(join(ASSAY_HOME, 'cache/cluster'), { recursive: true });
  symlinkSync(PACKAGES, join(ASSAY_HOME, 'cache/cluster/node_modules'));
}

/** A project, and the machines that work for it. */
export class Cluster {
  /** The project is `Fleet.cheap`, unless it is given. */
  static async create(temporal, { fleet, env, ...options } = {}) {
    const cluster = new Cluster();
    cluster.temporal = temporal;
    cluster.fleet = fleet ?? (await Fleet.cheap(options));
    cluster.blobs = cluster.fleet.folder('blobs', {});
    cluster.env = { TEMPORAL_NAMESPACE: temporal.free.pop(), ASSAY_BLOBS: cluster.blobs, ...env };
    Object.assign(cluster.fleet.env, cluster.env);
    installPackages(cluster.fleet.env);
    return cluster;
  }

  /** A machine with a home of its own, and no clone. Its key is enrolled as it says, unless `enrol` is false. */
  async worker(name, { args = [], env = {}, enrol = true, apart } = {}) {
    const home = join(this.fleet.base, name);
    const { PATH, LANG, GIT_CONFIG_NOSYSTEM, DOCKER_HOST } = this.fleet.env;
    const own = { PATH, LANG, GIT_CONFIG_NOSYSTEM, DOCKER_HOST, HOME: home, ASSAY_HOME: join(home, 'assay') };
    installPackages(own);
    const command = [ASSAY, 'worker', '--cluster', this.temporal.address, ...args];
    const wrapper = apart ? [join(import.meta.dirname, 'apart.mjs'), home, apart.join(), process.execPath] : [];
    const worker = new Worker([...wrapper, ...command], { ...own, ...this.env, ...env });
    await worker.start();
    if (enrol) this.enrol(worker);
    return worker;
  }

  enrol(worker) {
    const [script] = /^cat > .*^git add [^\n]*/ms.exec(worker.output);
    execFileSync('sh', ['-c', script], { cwd: this.fleet.dir, env: this.fleet.env });
    this.fleet.first = this.fleet.git('rev-parse', 'HEAD');
  }

  wave(...args) {
    return this.fleet.start(['wave', '--cluster', this.temporal.address, ...args]);
  }
}

class Worker {
  /** Of all its lives. */
  output = '';

  constructor(command, env) {
    Object.assign(this, { command, env });
    onTestFinished(() => this.stop('SIGKILL'));
  }

  async start() {
    const before = this.output.length;
    // What it leaves of a killed life is no lane any more.
    await removeFolder(join(this.env.ASSAY_HOME, 'cache/scratch'));
    this.child = spawn(process.execPath, this.command, { cwd: this.env.HOME, env: this.env });
    this.closed = once(this.child, 'exit');
    this.child.stderr.setEncoding('utf8').on('data', (text) => {
      this.output += text;
    });
    const [, name, pid] = await until(() => {
      if (this.child.exitCode !== null) throw new Error(`The worker ended: ${this.output}`);
      return /Worker (\S+:(\d+)) is ready.*^git add/ms.exec(this.output.slice(before));
    }, 'the worker');
    Object.assign(this, { name, pid: Number(pid) });
  }

  signal(name) {
    if (this.child.exitCode === null && !this.child.signalCode) process.kill(this.pid ?? this.child.pid, name);
  }

  /** Resolves with its exit code. */
  async stop(signal = 'SIGINT') {
    this.signal(signal);
    return (await this.closed)[0];
  }

  /** The tasks whose agents it has started, once for each start. */
  started() {
    return [...this.output.matchAll(/^Started .* on task (\S+)\.$/gm)].map(([, id]) => id);
  }

  finished() {
    return [...this.output.matchAll(/^Finished .* on task (\S+)\.$/gm)].map(([, id]) => id);
  }

  /** The folders of its lanes that have reached WAIT, and still run. */
  waiting() {
    // One level at a time, since a walk through all of it fails whenever another job removes its folder.
    const inside = (folder) => orElse(() => readdirSync(folder), []).map((name) => join(folder, name));
    const lanes = inside(join(this.env.ASSAY_HOME, 'cache/scratch')).flatMap(inside);
    return lanes.filter((lane) => existsSync(join(lane, 'outbox/waiting')) && !existsSync(join(lane, 'outbox/go')));
  }

  /** Lets those of its lanes that hold this file go on, once `count` lanes wait. */
  async release(count, file) {
    await until(() => this.waiting().length >= count, 'a waiting lane');
    for (const lane of this.waiting().filter((one) => existsSync(join(one, 'work', file))))
      orElse(() => writeFileSync(join(lane, 'outbox/go'), ''));
  }
}
