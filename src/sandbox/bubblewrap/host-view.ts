import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { makeScratch } from '../../kernel/scratch.ts';
import { allOf, anyOf } from '../../languages/languages.ts';
import { remembered } from '../../util/collections.ts';
import { isInside } from '../../util/files.ts';
import { type HiddenFolders, outermost } from '../hidden-folders.ts';
import { identityFiles } from '../interior.ts';
import { SYSTEM_FOLDERS, Toolchains } from '../toolchains.ts';

/** Claude Code refuses to work unattended as root, so the user is always mapped to an ordinary id. */
export const SANDBOX_UID = 1000;

/**
 * A copy of the shell that cannot be read. Linux lets nothing trace such a program, so the command cannot take over
 * process 1 and cancel its order to die with Assay.
 */
export const INIT_SHELL = '/etc/assay/sh';

// /etc is taken by name, because the rest of it holds passwords and keys that root could read.
const PUBLIC_ETC = anyOf(
  ({ toolchain }) => toolchain?.etc?.named,
  /^(alternatives|ld\.so\.cache|fonts|localtime|os-release|mime\.types|protocols|services|chromium.*)$/,
);
const PUBLIC_IN_ETC = [
  ...['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/ca-trust', 'ca-certificates/extracted'],
  ...['crypto-policies', ...allOf(({ toolchain }) => toolchain?.etc?.paths)],
];

export interface View {
  args: string[];
  env: Record<string, string>;
}

/** The part of the host that every sandbox may read: the system's programs and the user's toolchains. */
export class HostView {
  readonly #views = new Map<string, View>();

  constructor(
    private readonly hiddenFolders: HiddenFolders,
    private readonly etc: string[],
  ) {}

  with(programs: string[]): View {
    const key = programs.join('\0');
    return remembered(this.#views, key, () => this.#build(programs));
  }

  #build(programs: string[]): View {
    const { readable, links, env } = new Toolchains(programs, this.hiddenFolders.folders);
    const system = SYSTEM_FOLDERS.filter((path) => existsSync(path));
    const systemLinks = system.filter((path) => lstatSync(path).isSymbolicLink());
    const installed = outermost([...readable]);
    const mounted = [...system.filter((path) => !systemLinks.includes(path)), ...installed];
    const covers = mounted.map((path) => this.hiddenFolders.within(path).map((folder) => join(path, folder)));
    const args = [
      ...systemLinks.flatMap((path) => ['--symlink', readlinkSync(path), path]),
      ...this.etc,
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

/** Files are copied into one folder, since each mount adds to every start. */
export function etcArgs(): string[] {
  const own = makeScratch('etc');
  const args = ['--ro-bind', own, '/etc'];
  for (const name of [...readdirSync('/etc').filter((name) => PUBLIC_ETC.test(name)), ...PUBLIC_IN_ETC]) {
    const [path, copy] = [join('/etc', name), join(own, name)];
    if (!existsSync(path) || !(statSync(path).mode & constants.S_IROTH)) continue;
    const isFolder = statSync(path).isDirectory();
    mkdirSync(isFolder ? copy : dirname(copy), { recursive: true });
    if (isFolder) args.push(...readOnly(path));
    else copyFileSync(path, copy);
  }
  for (const [name, text] of Object.entries(identityFiles(SANDBOX_UID, SANDBOX_UID)))
    writeFileSync(join(own, name), text);
  const shell = join(own, relative('/etc', INIT_SHELL));
  mkdirSync(dirname(shell));
  writeFileSync(shell, readFileSync('/bin/sh'), { mode: 0o100 });
  return args;
}
