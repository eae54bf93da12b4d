import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '../util/files.ts';
import { findProgram, hostPath } from '../util/programs.ts';

export const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
export const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/local/sbin', '/usr/sbin', '/sbin'];
const COMMON =
  'node npm npx pnpm yarn corepack bun deno python python3 pytest uv poetry go cargo java mvn ruby git make'.split(' ');
/** Version managers whose programs are shims, with the variable that names their root. */
const SHIM_ROOTS = new Map([
  ['pyenv', 'PYENV_ROOT'],
  ['rbenv', 'RBENV_ROOT'],
  ['nodenv', 'NODENV_ROOT'],
  ['asdf', 'ASDF_DATA_DIR'],
  ['mise', 'MISE_DATA_DIR'],
]);
const VERSION_CHOICES = ['PYENV_VERSION', 'RBENV_VERSION', 'NODENV_VERSION', 'RUSTUP_TOOLCHAIN', 'JAVA_HOME', 'GOROOT'];
const PREFIX_PARTS = 'bin lib lib64 libexec include share conf boot ssl Cellar opt'.split(' ');
const VENV_PARTS = 'bin lib lib64 include share pyvenv.cfg'.split(' ');
const GO_PARTS = 'bin lib pkg src VERSION go.env'.split(' ');
const LARGEST_SCRIPT = 64 * 1024;

/**
 * What a sandbox needs for the user's programs to run there, each at the path that it has on the host.
 * It takes each program's own installation and nothing around it: ~/.cargo, for one, also holds tokens.
 */
export class Toolchains {
  readonly readable = new Set<string>();
  /** Programs that are links, in a folder which is not itself mounted. */
  readonly links = new Map<string, string>();
  readonly env: Record<string, string> = {};
  readonly #secluded: string[];
  readonly #programs = new Set<string>();

  constructor(programs: string[], secluded: string[]) {
    this.#secluded = secluded;
    for (const name of [process.execPath, ...COMMON, ...programs]) this.#addProgram(name);
    this.#addUserSitePackages();

    const used = new Set([...this.#programs].map((path) => dirname(path)));
    const path = hostPath().filter((folder) => this.#comesWithSystem(folder) || used.has(folder));
    this.env.PATH = [...new Set([...path, dirname(process.execPath), ...SYSTEM_PATH])].join(':');
    for (const name of VERSION_CHOICES) if (process.env[name]) this.env[name] = process.env[name];
  }

  #addProgram(name: string): void {
    const path = findProgram(name);
    if (!path || this.#programs.has(path)) return;
    this.#programs.add(path);
    const real = realpathSync.native(path);
    const places = [...new Set([...linksFrom(path), real])].filter((place) => !this.#comesWithSystem(place));
    for (const place of places) this.#addInstallation(place);
    for (const place of places) {
      if (place === real) this.readable.add(real);
      else this.links.set(place, real);
    }
    const interpreter = places.includes(real) && interpreterOf(real);
    if (interpreter) this.#addProgram(interpreter);
  }

  #addInstallation(program: string): void {
    const folder = dirname(program);
    const prefix = dirname(folder);
    const manager = basename(prefix).replace(/^\./, '');
    const rootVariable = basename(folder) === 'shims' && SHIM_ROOTS.get(manager);
    const packages = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
    const has = (part: string) => existsSync(join(prefix, part));
    if (rootVariable) {
      this.readable.add(prefix);
      this.env[rootVariable] = prefix;
      this.#addProgram(manager);
    } else if (packages) {
      this.readable.add(packages);
    } else if (has('pyvenv.cfg')) {
      this.#addParts(prefix, VENV_PARTS);
      this.#addProgram(join(folder, 'python'));
      const base = /^home\s*=\s*(.*\S)/m.exec(readFileSync(join(prefix, 'pyvenv.cfg'), 'utf8'))?.[1];
      if (base) this.#addProgram(join(base, 'python3'));
    } else if (manager === 'cargo' && has('bin/rustup')) {
      this.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
      this.#addParts('/', [folder, this.env.RUSTUP_HOME]);
    } else if (has('pkg/tool')) {
      this.#addParts(prefix, GO_PARTS);
    } else if (basename(folder) === 'bin' && has('lib') && !this.#isPersonal(prefix)) {
      this.#addParts(prefix, PREFIX_PARTS);
    }
  }

  /** Where `pip install --user` puts packages. */
  #addUserSitePackages(): void {
    const base = process.env.PYTHONUSERBASE ?? join(homedir(), '.local');
    const lib = join(base, 'lib');
    const versions = existsSync(lib) ? readdirSync(lib).filter((name) => /^python\d/.test(name)) : [];
    this.#addParts(lib, versions);
    if (versions.length > 0) this.env.PYTHONUSERBASE = base;
  }

  #addParts(prefix: string, parts: string[]): void {
    for (const path of parts.map((part) => join(prefix, part))) if (existsSync(path)) this.readable.add(path);
  }

  /** HOME, ~/.local and a checkout also have bin and lib, but hold the user's own data. */
  #isPersonal(prefix: string): boolean {
    const real = realpathSync.native(prefix);
    return real === '/' || this.#secluded.includes(real) || basename(prefix) === '.local' || existsSync(`${real}/.git`);
  }

  #comesWithSystem(path: string): boolean {
    const covers = (folder: string) => isSystem(folder) && !SYSTEM_FOLDERS.includes(folder) && isInside(path, folder);
    return (isSystem(path) || dirname(path) === '/etc/alternatives') && !this.#secluded.some(covers);
  }
}

/** The path, and each one that it leads through. */
function linksFrom(path: string): string[] {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return [path];
  return [path, ...linksFrom(resolve(realpathSync.native(dirname(path)), readlinkSync(path)))];
}

function interpreterOf(script: string): string | undefined {
  if (statSync(script).size > LARGEST_SCRIPT) return undefined;
  return /^#! *(?:\S*\/env +(?:-S +)?)?(\S+)/.exec(readFileSync(script, 'latin1'))?.[1];
}

export function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => path === folder || path.startsWith(`${folder}/`));
}
