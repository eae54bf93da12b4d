import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { assetPath } from '../../util/assets.ts';
import { AssayError } from '../../util/errors.ts';
import type { Grant, Limits } from '../grant.ts';
import { HOSTNAME } from '../host-names.ts';
import type { Bind } from '../mounts.ts';
import { type Engine, type EngineProcess, engineFailed, startClient } from './engine.ts';

/** The keeper and the relay run as a user of their own, which the command can neither signal nor read. */
export const KEEPER_USER = '65533:65533';
const KEEPER_MB = 32;
/** A third of an ordinary share, as under bubblewrap. */
const CPU_SHARES = 335;
// The engine's limit counts threads too. It only holds back a runaway until the count of processes has seen it.
const THREADS_PER_PROCESS = 16;

const ISOLATION = [
  ...['--ipc=private', '--userns=host', '--read-only', '--cap-drop=ALL'],
  // Without label=disable, SELinux would allow the mounts only if their files were relabelled.
  ...['--security-opt=no-new-privileges', '--security-opt=label=disable'],
  ...['--rm', '--interactive', '--init', '--pull=never', '--log-driver=none', '--no-healthcheck', '--label=assay'],
  ...[`--user=${KEEPER_USER}`, '--workdir=/', '--entrypoint=/bin/sh'],
];
const PODMAN_ISOLATION = ['--pid=private', '--http-proxy=false', '--read-only-tmpfs=false'];

/** In memory: a server checks who owns its files, and those of a mounted folder are the host user's. */
const SERVER_SCRATCH = ['/tmp', '/dev/shm'].map((path) => `--tmpfs=${path}:rw,exec,nosuid,mode=1777`);

type Room = Pick<Grant, 'limits' | 'loopback' | 'isServer'>;

export interface ContainerUsage {
  processes: number;
  outOfMemory: boolean;
  /** Infinity where the engine could not set one. */
  memoryLimit: number;
}

/**
 * A running container with nothing in it yet. It lasts while this process holds its standard input open,
 * so the operating system ends it if this process is killed.
 */
export class Keeper {
  readonly #engine: Engine;
  readonly #folder: string;
  readonly name = `assay-${randomBytes(8).toString('hex')}`;
  readonly #client: EngineProcess;
  readonly #answers: AsyncIterator<string>;
  readonly #stderr: Promise<string>;

  private constructor(engine: Engine, mounts: Bind[], { limits, loopback, isServer }: Room, folder: string) {
    const args = [
      ...['run', `--name=${this.name}`, ...ISOLATION, ...(engine.name === 'podman' ? PODMAN_ISOLATION : [])],
      `--network=${loopback ? `container:${loopback}` : 'none'}`,
      // With Docker, the name comes with the network.
      ...(loopback && engine.name === 'docker' ? [] : [`--hostname=${HOSTNAME}`]),
      ...(isServer ? SERVER_SCRATCH : []),
      ...[`--memory=${memoryBytes(limits)}`, `--memory-swap=${memoryBytes(limits)}`],
      `--pids-limit=${limits.processes * THREADS_PER_PROCESS}`,
      // A rootless engine may lack the controller, and would then refuse to start.
      ...(engine.rootless ? [] : [`--cpu-shares=${CPU_SHARES}`]),
      ...mounts.map(mountOption),
      ...[engine.image.id, '-c', readFileSync(assetPath('keeper.sh'), 'utf8')],
    ];
    this.#engine = engine;
    this.#folder = folder;
    this.#client = startClient(engine, args, folder);
    this.#answers = createInterface({ input: this.#client.stdout })[Symbol.asyncIterator]();
    this.#stderr = text(this.#client.stderr);
  }

  static async start(engine: Engine, mounts: Bind[], room: Room, folder: string): Promise<Keeper> {
    const keeper = new Keeper(engine, mounts, room, folder);
    const report = await keeper.report();
    if (!report) throw await keeper.failure();
    if (report.memoryLimit <= memoryBytes(room.limits)) return keeper;
    await keeper.end();
    throw new AssayError('no-sandbox', `No sandbox can start: ${engine.name} cannot limit a container's memory here.`, {
      hint: 'A rootless engine needs cgroup v2, with the memory controller delegated to your user.',
    });
  }

  /** Undefined once the container is gone. */
  async report(): Promise<ContainerUsage | undefined> {
    const { stdin } = this.#client;
    if (stdin.writable) stdin.write('\n');
    const { value, done } = await this.#answers.next();
    if (done) return undefined;
    const [processes = 0, kills = 0, limit] = value.split(' ').map(Number);
    return { processes, outOfMemory: kills > 0, memoryLimit: limit || Infinity };
  }

  exec(command: string[], user: string, cwd = '/'): EngineProcess {
    // Podman takes Ctrl-P Ctrl-Q in any input as an order to detach. Behind Docker's command it can only be given other keys.
    const keys = this.#engine.name === 'podman' ? '' : 'ctrl-^,ctrl-_,ctrl-^,ctrl-],ctrl-_,ctrl-]';
    const options = ['--interactive', `--detach-keys=${keys}`, `--user=${user}`, `--workdir=${cwd}`];
    return startClient(this.#engine, ['exec', ...options, this.name, ...command], this.#folder);
  }

  /** Settles once no process of the container is left. */
  get gone(): Promise<unknown> {
    return this.#client.exited;
  }

  keepAlive(isWanted: boolean): void {
    this.#client.keepAlive(isWanted);
  }

  end(): Promise<unknown> {
    this.#client.stdin.end();
    return this.gone;
  }

  /** Why the container is gone, when it was not told to end. */
  async failure(): Promise<AssayError> {
    await this.end();
    return engineFailed(this.#engine, await this.#stderr);
  }
}

function memoryBytes({ memoryMb }: Limits): number {
  return Math.ceil(memoryMb + KEEPER_MB) * 2 ** 20;
}

/** The option's value is one line of CSV. */
function mountOption({ access, source, target }: Bind): string {
  const fields = ['type=bind', `source=${source}`, `target=${target}`, ...(access === 'read' ? ['readonly'] : [])];
  return `--mount=${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',')}`;
}
