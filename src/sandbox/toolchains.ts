import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Installation } from '../languages/language.ts';
import { allOf } from '../languages/languages.ts';
import { orElse } from '../util/errors.ts';
import { isInside } from '../util/files.ts';
import { findProgram, hostPath } from '../util/programs.ts';
import { type InstalledVersion, installedVersion, partsOf } from './versions.ts';

/** Nix and Guix keep every program in one folder, which every account may read. */
const STORES = ['/nix/store', '/gnu/store'];
export const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', ...STORES];
export const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/local/sbin', '/usr/sbin', '/sbin'];
const COMMON = [...allOf(({ toolchain }) => toolchain?.programs), 'git', 'make'];
/** Version managers whose programs are shims, with the variable that names their root. */
const MANAGERS = [{ asdf: 'ASDF_DATA_DIR', mise: 'MISE_DATA_DIR' }, ...allOf(({ toolchain }) => toolchain?.managers)];
const SHIM_ROOTS = new Map(MANAGERS.flatMap(Object.entries));
const VERSION_CHOICES = allOf(({ toolchain }) => toolchain?.variables);
const PREFIX_PARTS = 'bin lib lib64 libexec include share conf boot ssl Cellar opt'.split(' ');
const LARGEST_SCRIPT = 64 * 1024;

/**
 * What a sandbox needs for the user's programs to run there, each at the path that it has on the host.
 * It takes each program's own installation and nothing around it: a package manager's folder may also hold tokens.
 */
export class Toolchains {
  readonly readable = new Set<string>();
  /** Programs that are links, in a folder which is not itself mounted. */
  readonly links = new Map<string, string>();
  readonly env: Record<string, string> = {};
  readonly #hiddenFolders: string[];
  readonly #programs = new Set<string>();

  constructor(programs: string[], hiddenFolders: string[]) {
    this.#hiddenFolders = hiddenFolders;
    for (const name of [process.execPath, ...COMMON, ...programs]) this.#addProgram(name);
    for (const packages of allOf(({ toolchain }) => toolchain?.userPackages?.())) this.#add(packages);

    const chosen = programs.flatMap((name) => installedVersion(name) ?? []);
    for (const version of chosen) this.#addVersion(version);

    const used = new Set([...this.#programs].map((path) => dirname(path)));
    const path = hostPath()
      .map(throughProfile)
      .filter((folder) => this.#comesWithSystem(folder) || used.has(folder));
    this.env.PATH = [
      ...new Set([
        ...chosen.map(({ prefix }) => join(prefix, 'bin')),
        ...path,
        dirname(process.execPath),
        ...SYSTEM_PATH,
      ]),
    ].join(':');
    for (const [name, value] of Object.entries(process.env)) {
      const isChoice = VERSION_CHOICES.includes(name) || (name !== 'PATH' && value?.split(':').every(isInStore));
      if (value && isChoice) this.env[name] = value;
    }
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

  #addVersion(version: InstalledVersion): void {
    for (const path of partsOf(version).filter((part) => existsSync(part) && !this.#comesWithSystem(part))) {
      if (lstatSync(path).isSymbolicLink()) this.links.set(path, realpathSync.native(path));
      else this.readable.add(path);
    }
  }

  #addInstallation(program: string): void {
    const folder = dirname(program);
    const prefix = dirname(folder);
    const manager = basename(prefix).replace(/^\./, '');
    const rootVariable = basename(folder) === 'shims' && SHIM_ROOTS.get(manager);
    const known = rootVariable
      ? { prefix: '/', parts: [prefix], env: { [rootVariable]: prefix }, programs: [manager] }
      : allOf(({ toolchain }) => toolchain?.installationOf?.({ prefix, folder }))[0];
    if (known) this.#add(known);
    else if (basename(folder) === 'bin' && existsSync(join(prefix, 'lib')) && !this.#isPersonal(prefix)) {
      this.#add({ prefix, parts: PREFIX_PARTS });
    }
  }

  #add({ prefix, parts, env, programs = [] }: Installation): void {
    for (const path of parts.map((part) => join(prefix, part))) if (existsSync(path)) this.readable.add(path);
    Object.assign(this.env, env);
    for (const program of programs) this.#addProgram(program);
  }

  /** HOME, ~/.local and a checkout also have bin and lib, but hold the user's own data. */
  #isPersonal(prefix: string): boolean {
    const real = realpathSync.native(prefix);
    if (real === '/' || this.#hiddenFolders.includes(real)) return true;
    return basename(prefix) === '.local' || existsSync(`${real}/.git`);
  }

  #comesWithSystem(path: string): boolean {
    const covers = (folder: string) => isSystem(folder) && !SYSTEM_FOLDERS.includes(folder) && isInside(path, folder);
    return (isSystem(path) || dirname(path) === '/etc/alternatives') && !this.#hiddenFolders.some(covers);
  }
}

function isInStore(path: string): boolean {
  return !/\s/.test(path) && STORES.some((store) => path.startsWith(`${store}/`));
}

/** A profile, such as /run/current-system/sw, is a link into the store. */
function throughProfile(folder: string): string {
  const real = orElse(() => realpathSync.native(folder), folder);
  return isInStore(real) ? real : folder;
}

/** The path, and each one that it leads through. */
function linksFrom(path: string): string[] {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return [path];
  return [path, ...linksFrom(resolve(realpathSync.native(dirname(path)), readlinkSync(path)))];
}

/** An agent that is a script keeps the interpreter that the user installed it for, whichever version the project names. */
export function onOwnInterpreter(command: string[], programs: string[]): string[] {
  const chosen = programs.flatMap((name) => installedVersion(name)?.program ?? []);
  const script = chosen.length > 0 && findProgram(command[0] ?? '');
  const name = script && interpreterOf(script);
  const interpreter = name && chosen.includes(name) && findProgram(name);
  return script && interpreter ? [interpreter, script, ...command.slice(1)] : command;
}

function interpreterOf(script: string): string | undefined {
  if (statSync(script).size > LARGEST_SCRIPT) return undefined;
  return /^#! *(?:\S*\/env +(?:-S +)?)?(\S+)/.exec(readFileSync(script, 'latin1'))?.[1];
}

export function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => path === folder || path.startsWith(`${folder}/`));
}
