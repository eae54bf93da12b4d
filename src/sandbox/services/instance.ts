// One service, in a sandbox of its own. Its data enters and leaves as one archive, so no folder of it is ever mounted.

import { once } from 'node:events';
import { chmodSync, createWriteStream, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { portOf, type Service, type ServiceKind } from '../../kernel/policy/services.ts';
import { assetPath } from '../../util/assets.ts';
import { AssayError } from '../../util/errors.ts';
import { programsIn } from '../../util/shell.ts';
import { timeLimit } from '../../util/timers.ts';
import { DEFAULT_LIMITS, type Grant } from '../grant.ts';
import { describeEnding, type Running, type Sandbox, succeeded } from '../sandbox.ts';
import { KINDS } from './kinds.ts';
import { loginsOf } from './logins.ts';

const ARCHIVE = '/run/assay/data.tar';
const WAIT_SECONDS = 120;
const LOG_LENGTH = 4000;

/** Where a service runs. `grant` adds to the nothing that it has by default. */
export interface ServiceContext {
  sandbox: Sandbox;
  signal?: AbortSignal;
  grant?: Partial<Pick<Grant, 'mounts' | 'env' | 'programs' | 'loopback'>>;
}

export interface Instance {
  /** Shuts it down in good order, and writes all that it has stored to this file. */
  save(archive: string): Promise<void>;
  /** Settles once no process of it is left. */
  end(): Promise<unknown>;
}

export class ServiceFailed extends AssayError {
  constructor(
    message: string,
    readonly detail: string,
    code = 'service-failed',
  ) {
    super(code, message, { hint: detail });
  }
}

/** The server's name and version. Empty where it is not installed, or does not say. */
export async function versionOf(service: Service, place: ServiceContext): Promise<[string, string][]> {
  const { running } = await launch(service, 'version', place);
  const [answer] = await Promise.all([text(running.stdout), running.ended]);
  const [, name, version] = /^(\S+) .*?(\d+(?:\.\d+)+)/s.exec(answer) ?? [];
  return name && version ? [[name, version]] : [];
}

/** Writes the data of a server that has never run. */
export async function createData(service: Service, archive: string, place: ServiceContext): Promise<void> {
  await (await launch(service, 'create', place)).saveTo(archive, 'could not be set up');
}

/** Resolves once it is ready. */
export async function startInstance(service: Service, archive: string, place: ServiceContext): Promise<Instance> {
  const mounts = [...(place.grant?.mounts ?? []), { access: 'read', source: archive, target: ARCHIVE } as const];
  const { running, within, failure, saveTo } = await launch(service, 'serve', {
    ...place,
    grant: { ...place.grant, mounts },
  });
  // Its script prints one byte once the server answers.
  await within(once(running.stdout, 'readable'));
  if (!running.stdout.read(1)) throw await failure('did not start');
  return {
    save(file) {
      running.stdin?.end('\n');
      return saveTo(file, 'could not be saved');
    },
    end() {
      running.stop();
      running.stdout.resume();
      return running.ended;
    },
  };
}

async function launch(
  service: Service,
  step: 'version' | 'create' | 'serve',
  { sandbox, signal, grant }: ServiceContext,
) {
  const script = [`service-${service.kind ?? 'command'}.sh`, 'service.sh'].map((name) =>
    readFileSync(assetPath(name), 'utf8'),
  );
  const command = ['sh', '-c', script.join(''), 'sh', step, ARCHIVE];
  const running = await sandbox.start(command, grantFor(service, grant), { signal });
  // Whoever ends it hears of a failure of the sandbox itself.
  running.ended.catch(() => {});
  const log = logOf(running);
  let isLate = false;

  async function within<T>(work: Promise<T>): Promise<T> {
    const limit = timeLimit(WAIT_SECONDS);
    const stop = () => {
      isLate = true;
      running.stop();
    };
    limit.addEventListener('abort', stop);
    return work.finally(() => limit.removeEventListener('abort', stop));
  }

  async function failure(what: string): Promise<ServiceFailed> {
    running.stdout.resume();
    const ending = await running.ended;
    signal?.throwIfAborted();
    const isAbsent = ending.kind === 'exited' && ending.code === 127 && !log();
    if (service.kind && isAbsent) return serverMissing(service.name, service.kind, sandbox);
    const why = isLate ? `gave no answer in ${WAIT_SECONDS} seconds` : describeEnding(ending);
    return new ServiceFailed(`The service "${service.name}" ${what}: it ${why}.`, log());
  }

  async function saveTo(archive: string, what: string): Promise<void> {
    await within(pipeline(running.stdout, createWriteStream(archive)));
    if (!succeeded(await running.ended)) throw await failure(what);
    // In a container, another user reads it.
    chmodSync(archive, 0o644);
  }

  return { running, within, failure, saveTo };
}

function grantFor(service: Service, given: ServiceContext['grant'] = {}): Grant {
  const { kind, run = '', ready = '' } = service;
  const settings: Grant['env'] = kind
    ? { SERVICE_PORT: `${portOf(service)}`, ...KINDS[kind].settings(loginsOf(service)) }
    : { SERVICE_RUN: run, SERVICE_READY: ready };
  return {
    mounts: [],
    ...given,
    cwd: '/tmp',
    env: { ...given.env, ...settings },
    programs: [...(given.programs ?? []), ...(kind ? KINDS[kind].programs : programsIn(`${run} ${ready}`))],
    // It lasts as long as the command that it serves, and only the end of its log is held.
    limits: { ...DEFAULT_LIMITS, seconds: undefined, outputBytes: Infinity },
    isServer: true,
  };
}

function logOf({ stderr }: Running): () => string {
  let log = '';
  stderr.setEncoding('utf8').on('data', (chunk) => {
    log = (log + chunk).slice(-LOG_LENGTH);
  });
  return () => log.trim();
}

export function serverMissing(name: string, kind: ServiceKind, { identity }: Sandbox): ServiceFailed {
  const { title, packages } = KINDS[kind];
  const [where, fix] = identity.image
    ? [
        'in the image',
        `Add \`RUN apt-get update && apt-get install -y ${packages.apt}\` to the image, and build it again.`,
      ]
    : ['installed', `Install it: \`sudo apt-get install ${packages.apt}\`, or \`sudo dnf install ${packages.dnf}\`.`];
  return new ServiceFailed(`The service "${name}" needs ${title}, which is not ${where}.`, fix, 'service-missing');
}
