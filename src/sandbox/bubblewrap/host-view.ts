import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isInside, writeAtomically } from '../../kernel/files.ts';
import { makeScratch } from '../../kernel/scratch.ts';
import { identityFiles } from '../interior.ts';
import { outermost, type Seclusion } from '../seclusion.ts';
import { SYSTEM_FOLDERS, Toolchains } from '../toolchains.ts';

/** Claude Code refuses to work unattended as root, so the user is always mapped to an ordinary id. */
export const SANDBOX_UID = 1000;

// /etc is taken by name, because the rest of it holds passwords and keys that root could read.
const PUBLIC_ETC =
  /^(alternatives|ld\.so\.cache|fonts|localtime|os-release|mime\.types|protocols|services|java.*|python.*|perl|chromium.*)$/;
const PUBLIC_IN_ETC = [
  ...['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/ca-trust', 'ca-certificates/extracted'],
  ...['crypto-policies', 'maven/m2.conf', 'maven/logging'],
];

export interface View {
  args: string[];
  env: Record<string, string>;
}

/** The part of the host that every sandbox may read: the system's programs and the user's toolchains. */
export class HostView {
  readonly #seclusion: Seclusion;
  readonly #etc = etcArgs();
  readonly #views = new Map<string, View>();

  constructor(seclusion: Seclusion) {
    this.#seclusion = seclusion;
  }

  with(programs: string[]): View {
    const key = programs.join('\0');
    const view = this.#views.get(key) ?? this.#build(programs);
    this.#views.set(key, view);
    return view;
  }

  #build(programs: string[]): View {
    const { readable, links, env } = new Toolchains(programs, this.#seclusion.folders);
    const system = SYSTEM_FOLDERS.filter((path) => existsSync(path));
    const systemLinks = system.filter((path) => lstatSync(path).isSymbolicLink());
    const installed = outermost([...readable]);
    const mounted = [...system.filter((path) => !systemLinks.includes(path)), ...installed];
    const covers = mounted.map((path) => this.#seclusion.within(path).map((folder) => join(path, folder)));
    const args = [
      ...systemLinks.flatMap((path) => ['--symlink', readlinkSync(path), path]),
      ...this.#etc,
      ...mounted.flatMap((path, index) => [...readOnly(path), ...(covers[index] ?? []).flatMap(emptyFolder)]),
      ...[...links]
        .filter(([path]) => !installed.some((folder) => isInside(path, folder)))
        .flatMap(([path, target]) => ['--symlink', target, path]),
      // Last, since a toolchain may be mounted inside a cover.
      ...covers.flat().flatMap((path) => ['--remount-ro', path]),
    ];
    return { args, env };
  }
}

const readOnly = (path: string) => ['--ro-bind', path, path];
const emptyFolder = (path: string) => ['--tmpfs', path];

function etcArgs(): string[] {
  const own = makeScratch('etc');
  const shared = [...readdirSync('/etc').filter((name) => PUBLIC_ETC.test(name)), ...PUBLIC_IN_ETC]
    .map((name) => `/etc/${name}`)
    .filter((path) => existsSync(path));
  const identity = Object.entries(identityFiles(SANDBOX_UID, SANDBOX_UID)).flatMap(([name, content]) => {
    writeAtomically(join(own, name), content);
    return ['--ro-bind', join(own, name), `/etc/${name}`];
  });
  return [...shared.flatMap(readOnly), ...identity];
}
