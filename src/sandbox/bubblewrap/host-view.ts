import * as fs from 'node:fs';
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
export function hostView(hiddenFolders: HiddenFolders, etc: string[]): (programs: string[]) => View {
  const views = new Map<string, View>();
  return (programs) => remembered(views, programs.join('\0'), () => viewWith(programs, hiddenFolders, etc));
}

function viewWith(programs: string[], hiddenFolders: HiddenFolders, etc: string[]): View {
  const { readable, links, env } = new Toolchains(programs, hiddenFolders.folders);
  const system = SYSTEM_FOLDERS.filter((path) => fs.existsSync(path));
  const systemLinks = system.filter((path) => fs.lstatSync(path).isSymbolicLink());
  const installed = outermost([...readable]);
  const mounted = [...system.filter((path) => !systemLinks.includes(path)), ...installed];
  const covers = mounted.map((path) => hiddenFolders.within(path).map((folder) => join(path, folder)));
  const args = [
    ...systemLinks.flatMap((path) => ['--symlink', fs.readlinkSync(path), path]),
    ...etc,
    ...mounted.flatMap((path, index) => [...readOnly(path), ...(covers[index] ?? []).flatMap(emptyFolder)]),
    ...[...links]
      .filter(([path]) => !installed.some((folder) => isInside(path, folder)))
      .flatMap(([path, target]) => ['--symlink', target, path]),
    // Last, since a toolchain may be mounted inside a cover.
    ...covers.flat().flatMap((path) => ['--remount-ro', path]),
  ];
  return { args, env };
}

const readOnly = (path: string) => ['--ro-bind', path, path];
const emptyFolder = (path: string) => ['--tmpfs', path];

/** Files are copied into one folder, since each mount adds to every start. */
export function etcArgs(): string[] {
  const own = makeScratch('etc');
  const args = ['--ro-bind', own, '/etc'];
  for (const name of [...fs.readdirSync('/etc').filter((name) => PUBLIC_ETC.test(name)), ...PUBLIC_IN_ETC]) {
    const [path, copy] = [join('/etc', name), join(own, name)];
    if (!fs.existsSync(path) || !(fs.statSync(path).mode & fs.constants.S_IROTH)) continue;
    const isFolder = fs.statSync(path).isDirectory();
    fs.mkdirSync(isFolder ? copy : dirname(copy), { recursive: true });
    if (isFolder) args.push(...readOnly(path));
    else fs.copyFileSync(path, copy);
  }
  for (const [name, text] of Object.entries(identityFiles(SANDBOX_UID, SANDBOX_UID)))
    fs.writeFileSync(join(own, name), text);
  const shell = join(own, relative('/etc', INIT_SHELL));
  fs.mkdirSync(dirname(shell));
  fs.writeFileSync(shell, fs.readFileSync('/bin/sh'), { mode: 0o100 });
  return args;
}
