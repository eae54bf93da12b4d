import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../kernel/files.ts';
import { makeScratch } from '../../kernel/scratch.ts';
import { SANDBOX_HOME } from '../grant.ts';
import { findToolchains } from '../toolchains.ts';

/** Claude Code refuses to work unattended as root, so the user is always mapped to an ordinary id. */
export const SANDBOX_UID = '1000';

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
// /etc is taken by name, because the rest of it holds passwords and keys that root could read.
const PUBLIC_ETC =
  /^(alternatives|ld\.so\..*|ca-certificates.*|fonts|localtime|os-release|mime\.types|protocols|services|java.*|python.*|perl|chromium.*)$/;
const PUBLIC_CERTIFICATES = ['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/ca-trust'];
// A system-wide npmrc, which may hold a token, lives in these.
const PRIVATE_IN_USR = ['/usr/etc', '/usr/local/etc'];

const OWN_ETC = {
  hosts: '127.0.0.1 localhost sandbox\n::1 localhost ip6-localhost\n',
  passwd: `assay:x:${SANDBOX_UID}:${SANDBOX_UID}:Assay:${SANDBOX_HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `assay:x:${SANDBOX_UID}:\nnogroup:x:65534:\n`,
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files\n',
};

export interface View {
  args: string[];
  env: Record<string, string>;
}

/** The part of the host that every sandbox may read: the system's programs and the user's toolchains. */
export class HostView {
  readonly #secluded: string[];
  readonly #system: string[];
  readonly #views = new Map<string, View>();
  /** An empty file, to lay over one that must not be seen. */
  readonly emptyFile: string;

  /** The `secluded` folders stay out of sight even where they lie inside what is mounted, as /usr/src/app does. */
  constructor(secluded: string[]) {
    for (const folder of secluded) mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#secluded = secluded.map((folder) => realpathSync(folder));
    const own = makeScratch('etc');
    this.emptyFile = join(own, 'empty');
    writeFileSync(this.emptyFile, '');
    this.#system = [...systemArgs(), ...this.#cover('/usr', PRIVATE_IN_USR.filter(existsSync)), ...etcArgs(own)];
  }

  with(programs: string[]): View {
    const key = programs.join('\0');
    const view = this.#views.get(key) ?? this.#build(programs);
    this.#views.set(key, view);
    return view;
  }

  #build(programs: string[]): View {
    const { readable, links, env } = findToolchains(programs);
    const outermost = [...readable].filter(
      (path) => ![...readable].some((other) => other !== path && isInside(path, other)),
    );
    const mounted = outermost.flatMap((path) => ['--ro-bind', path, path, ...this.#cover(path)]);
    const linked = [...links]
      .filter(([path]) => !outermost.some((folder) => isInside(path, folder)))
      .flatMap(([path, target]) => ['--symlink', target, path]);
    return { args: [...this.#system, ...mounted, ...linked], env };
  }

  #cover(mounted: string, more: string[] = []): string[] {
    if (!statSync(mounted).isDirectory()) return [];
    const real = realpathSync(mounted);
    const inside = [...this.#secluded, ...more].filter((folder) => folder !== real && isInside(folder, real));
    return inside.flatMap((folder) => ['--tmpfs', mounted + folder.slice(real.length)]);
  }
}

function systemArgs(): string[] {
  return SYSTEM_FOLDERS.flatMap((path) => {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (!stat) return [];
    return stat.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
  });
}

function etcArgs(own: string): string[] {
  const shared = [...readdirSync('/etc').filter((name) => PUBLIC_ETC.test(name)), ...PUBLIC_CERTIFICATES]
    .map((name) => `/etc/${name}`)
    .filter(existsSync);
  for (const [name, content] of Object.entries(OWN_ETC)) writeFileSync(join(own, name), content);
  return [
    ...shared.flatMap((path) => ['--ro-bind', path, path]),
    ...Object.keys(OWN_ETC).flatMap((name) => ['--ro-bind', join(own, name), `/etc/${name}`]),
  ];
}
