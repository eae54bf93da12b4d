import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { makeScratch } from '../kernel/scratch.ts';
import { AssayError } from '../util/errors.ts';
import { removeFolder } from '../util/files.ts';
import { splitHost } from './egress/hosts.ts';
import { type Grant, type Network, PROXY_HOST, PROXY_URL, SANDBOX_HOME } from './grant.ts';
import { hostsFile } from './host-names.ts';
import type { Bind } from './mounts.ts';
import type { Running } from './sandbox.ts';

// No TERM, as on a CI machine: under TERM=dumb, Node's readline ignores editing keys, and tests of prompts fail.
const BASE_ENV = { HOME: SANDBOX_HOME, USER: 'assay', LOGNAME: 'assay', LANG: 'C.UTF-8', TMPDIR: '/tmp' };
// On disk, since what is written to a tmpfs would be memory that no process is charged for.
const SCRATCH = { tmp: '/tmp', home: SANDBOX_HOME, shm: '/dev/shm' };
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** Every variable that a sandbox's command has. */
export function environmentFor(grant: Grant, toolchains: Record<string, string>): Record<string, string> {
  const PATH = (grant.env.PATH ?? '$PATH').replace(/\$PATH\b|\$\{PATH\}/g, () => toolchains.PATH ?? '');
  return { ...toolchains, ...BASE_ENV, ...(grant.network && proxyVariables(grant.network)), ...grant.env, PATH };
}

/** The files of /etc that say who and where a sandbox is. Test suites fail without them. */
export function identityFiles(uid: number, gid: number): Record<string, string> {
  return {
    hosts: hostsFile([]),
    passwd: `assay:x:${uid}:${gid}:Assay:${SANDBOX_HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
    group: `assay:x:${gid}:\nnogroup:x:65534:\n`,
    'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files\n',
  };
}

export function scratchMounts(folder: string): Bind[] {
  return Object.entries(SCRATCH).map(([name, target]) => {
    mkdirSync(join(folder, name));
    return { access: 'write', source: join(folder, name), target };
  });
}

/** Starts a sandbox with a folder of its own, which lasts as long as it does. */
export async function startInScratch(
  command: string[],
  grant: Grant,
  start: (folder: string) => Promise<Running>,
): Promise<Running> {
  const paths = grant.mounts.flatMap((mount) => Object.values(mount).map(String));
  if ([...command, ...paths, grant.cwd, ...Object.entries(grant.env).flat()].some((text) => text.includes('\0'))) {
    throw new AssayError('bad-grant', 'A command, path or variable holds a NUL character.');
  }
  const folder = makeScratch('sandbox');
  try {
    const running = await start(folder);
    return { ...running, ended: running.ended.finally(() => removeFolder(folder)) };
  } catch (error) {
    await removeFolder(folder);
    throw error;
  }
}

/** Points programs at the proxy. Loopback means the sandbox's own, unless the grant names the host's. */
function proxyVariables(network: Network): Record<string, string> {
  const named = (network.hosts ?? []).map((pattern) => splitHost(pattern).name);
  const direct = [PROXY_HOST, ...LOOPBACK.filter((name) => !named.includes(name))].join(',');
  return {
    ...Object.fromEntries(['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, PROXY_URL])),
    NO_PROXY: direct,
    no_proxy: direct,
  };
}
