import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { isInside, readIfPresent } from '../kernel/files.ts';

const COMMON =
  'node npm npx pnpm yarn corepack bun deno python python3 pytest uv poetry go cargo java mvn ruby git make'.split(' ');
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/local/sbin', '/usr/sbin', '/sbin'];
/** Version managers whose programs are shims, with the variable that names their root. */
const SHIM_ROOTS: Record<string, string> = {
  pyenv: 'PYENV_ROOT',
  rbenv: 'RBENV_ROOT',
  nodenv: 'NODENV_ROOT',
  asdf: 'ASDF_DATA_DIR',
  mise: 'MISE_DATA_DIR',
};
const VERSION_CHOICES = ['PYENV_VERSION', 'RBENV_VERSION', 'NODENV_VERSION', 'RUSTUP_TOOLCHAIN', 'JAVA_HOME', 'GOROOT'];
const TOOLCHAIN_PARTS = [
  'bin',
  'lib',
  'lib64',
  'libexec',
  'include',
  'share',
  'pkg',
  'src',
  'conf',
  'boot',
  'ssl',
  'VERSION',
  'go.env',
];

/** What a sandbox needs for the user's programs to run there, each at the path that it has on the host. */
export interface Toolchains {
  readable: Set<string>;
  /** Programs that are links, in a folder which is not itself mounted. */
  links: Map<string, string>;
  env: Record<string, string>;
}

export function findProgram(name: string): string | undefined {
  if (name.includes('/')) return isAbsolute(name) && isProgram(name) ? name : undefined;
  return hostPath()
    .map((folder) => join(folder, name))
    .find(isProgram);
}

/** Takes each program's own installation and nothing around it: ~/.cargo, for one, also holds tokens. */
export function findToolchains(programs: string[]): Toolchains {
  const found: Toolchains = { readable: new Set(), links: new Map(), env: {} };
  const paths = [process.execPath, ...COMMON, ...programs].flatMap((name) => findProgram(name) ?? []);
  for (const path of new Set(paths)) addProgram(found, path);
  addUserSitePackages(found);

  const onPath = (folder: string) => isSystem(folder) || paths.some((path) => dirname(path) === folder);
  found.env.PATH = [...new Set([...hostPath().filter(onPath), dirname(process.execPath), ...SYSTEM_PATH])].join(':');
  for (const name of VERSION_CHOICES) if (process.env[name]) found.env[name] = process.env[name];
  return found;
}

function addProgram(found: Toolchains, path: string): void {
  const real = realpathSync(path);
  for (const place of new Set([path, real])) if (!isSystem(place)) addInstallation(found, place);
  const covered = (place: string) => isSystem(place) || [...found.readable].some((folder) => isInside(place, folder));
  if (!covered(real)) found.readable.add(real);
  if (!covered(path)) found.links.set(path, real);
}

function addInstallation(found: Toolchains, program: string): void {
  const folder = dirname(program);
  const prefix = dirname(folder);
  const manager = SHIM_ROOTS[basename(prefix).replace(/^\./, '')];
  const packages = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  if (basename(folder) === 'shims' && manager) {
    found.readable.add(prefix);
    found.env[manager] = prefix;
    const tool = findProgram(basename(prefix).replace(/^\./, ''));
    if (tool && !isInside(tool, prefix)) addProgram(found, tool);
  } else if (packages) {
    found.readable.add(packages);
  } else if (existsSync(join(prefix, 'pyvenv.cfg'))) {
    addVirtualEnvironment(found, prefix);
  } else if (existsSync(join(folder, 'rustup'))) {
    const rustup = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
    for (const part of [folder, rustup].filter(existsSync)) found.readable.add(part);
    found.env.RUSTUP_HOME = rustup;
  } else if (basename(folder) === 'bin' && isToolchainPrefix(prefix)) {
    for (const part of TOOLCHAIN_PARTS.map((name) => join(prefix, name)).filter(existsSync)) found.readable.add(part);
  }
}

function addVirtualEnvironment(found: Toolchains, prefix: string): void {
  if (found.readable.has(prefix)) return;
  found.readable.add(prefix);
  const home = /^home\s*=\s*(.+)$/m.exec(readIfPresent(join(prefix, 'pyvenv.cfg'))?.toString() ?? '')?.[1]?.trim();
  if (home && !isSystem(home)) addInstallation(found, join(home, 'python3'));
  const python = findProgram(join(prefix, 'bin', 'python'));
  if (python) addProgram(found, python);
}

/** Where `pip install --user` puts packages. */
function addUserSitePackages(found: Toolchains): void {
  const base = process.env.PYTHONUSERBASE ?? join(homedir(), '.local');
  const versions = existsSync(join(base, 'lib'))
    ? readdirSync(join(base, 'lib')).filter((name) => /^python\d/.test(name))
    : [];
  for (const name of versions) found.readable.add(join(base, 'lib', name));
  if (versions.length > 0) found.env.PYTHONUSERBASE = base;
}

/** ~/.local and a checkout also have bin and lib, but hold the user's own data. */
function isToolchainPrefix(prefix: string): boolean {
  const personal = isInside(homedir(), prefix) || basename(prefix) === '.local' || existsSync(join(prefix, '.git'));
  return !personal && ['lib', 'pkg'].some((name) => existsSync(join(prefix, name)));
}

function isSystem(path: string): boolean {
  return SYSTEM.some((folder) => path === folder || path.startsWith(`${folder}/`));
}

function hostPath(): string[] {
  return (process.env.PATH ?? '')
    .split(':')
    .filter(isAbsolute)
    .map((folder) => join(folder, '.'));
}

function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
