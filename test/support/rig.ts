import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import { Project } from '../../src/kernel/project.ts';
import { removeFolder } from '../../src/util/files.ts';

export const ROOT = join(import.meta.dirname, '../..');
export const ASSAY = join(ROOT, 'dist/bundle/assay.js');
/** Debian's Python, which scripts/setup.mjs gives pytest. */
export const PYTHON = '/usr/bin/python3';

/** Spares a process for the many policies that ask for nothing. */
const MAY_GRANT =
  /hosts|base_url|key_env|provider|remote|env = \[|registry|cafile|[\s"']\/(?!usr|dev|outbox|workspace|tmp\/(brief|script))\w/;

/** Null deletes a file. */
export function writeFiles(root, files) {
  mkdirSync(root, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content === null) rmSync(join(root, path), { recursive: true });
    else writeFileSync(join(root, path), content);
  }
  return root;
}

export async function until(condition, what = 'the condition') {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(25)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** A user with a scratch HOME and one folder, who runs the real command. All of it goes when the test ends. */
export class Rig {
  base = realpathSync(mkdtempSync(join(tmpdir(), 'assay-test-')));
  dir = join(this.base, 'repo');
  /** Built from nothing, so that no credential or setting of the machine reaches a test. */
  env = {
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: join(this.base, 'home'),
    ASSAY_HOME: join(this.base, 'assay'),
    GIT_CONFIG_NOSYSTEM: '1',
    LANG: 'C.UTF-8',
    // A module's image is looked for in Docker too, and never in the machine's own.
    DOCKER_HOST: `unix://${join(this.base, 'no-docker.sock')}`,
  };
  /** The user runs `assay trust` for a policy that they wrote themselves. A clone's is never accepted unasked. */
  acceptsOwnPolicy = true;
  #wroteGrants = false;
  #children = new Set();

  constructor(files = {}) {
    writeFiles(this.env.HOME, { '.gitconfig': '[user]\nname = Test\nemail = test@example.invalid\n' });
    this.write(files);
    onTestFinished(async () => {
      for (const { child } of this.#children) child.kill('SIGKILL');
      await Promise.allSettled([...this.#children].map(({ done }) => done));
      await removeFolder(this.base);
    });
  }

  /** A repository with these files committed on main. */
  static repo(files = {}) {
    const rig = new Rig(files);
    rig.git('init', '-q', '-b', 'main');
    rig.commit();
    return rig;
  }

  write(files) {
    writeFiles(this.dir, files);
    this.#wroteGrants ||= MAY_GRANT.test(`${files['assay.toml']} ${files['.npmrc']}`);
    return this;
  }

  #acceptOwnPolicy() {
    if (this.#wroteGrants && this.acceptsOwnPolicy)
      spawnSync(process.execPath, [ASSAY, 'trust'], { cwd: this.dir, env: this.env });
    this.#wroteGrants = false;
  }

  read(path) {
    return readFileSync(join(this.dir, path), 'utf8');
  }

  /** A folder beside the repository, such as one for --tests. */
  folder(name, files) {
    return writeFiles(join(this.base, name), files);
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  commit(files = {}, message = 'Change') {
    this.write(files).git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    this.#acceptOwnPolicy();
    return this.git('rev-parse', 'HEAD');
  }

  /** Starts the command. `output` fills as it runs, and `done` resolves with {code, signal, stdout, stderr}. */
  start(args, { env = {}, cwd = this.dir, input = '' } = {}) {
    if (args[0] !== 'init') this.#acceptOwnPolicy();
    const child = spawn(process.execPath, [ASSAY, ...args], { cwd, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    const done = new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal, ...output })));
    this.#children.add({ child, done });
    return { child, output, done };
  }

  assay(...args) {
    return this.start(args).done;
  }

  /** Runs a command that must exit 0. */
  async ok(...args) {
    const result = await this.assay(...args);
    if (result.code !== 0)
      throw new Error(`assay ${args.join(' ')} exited ${result.code}\n${result.stdout}${result.stderr}`);
    return result;
  }

  /** What the command prints with --json, whatever its exit code. */
  async json(...args) {
    const { stdout, stderr } = await this.assay(...args, '--json');
    if (!stdout) throw new Error(`assay ${args.join(' ')} printed no JSON\n${stderr}`);
    return JSON.parse(stdout);
  }

  /** Opens the project in this process, as this user, for tests of one room. Not for concurrent tests. */
  async project() {
    this.#acceptOwnPolicy();
    for (const [name, value] of Object.entries(this.env)) vi.stubEnv(name, value);
    const project = await Project.open(this.dir);
    onTestFinished(() => {
      project.close();
      vi.unstubAllEnvs();
    });
    return project;
  }
}
