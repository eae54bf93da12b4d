// A sandbox's /etc. Most of the host's stays out, since it holds passwords and keys that root could read.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { makeScratch } from '../../kernel/scratch.ts';
import { allOf, anyOf } from '../../languages/languages.ts';
import { orElse } from '../../util/errors.ts';
import { readIfPresent } from '../../util/files.ts';
import { findProgram } from '../../util/programs.ts';
import { identityFiles } from '../interior.ts';

/** Claude Code refuses to work unattended as root, so the user is always mapped to an ordinary id. */
export const SANDBOX_UID = 1000;

/**
 * A copy of the shell that cannot be read. Linux lets nothing trace such a program, so the command cannot take over
 * process 1 and cancel its order to die with Assay.
 */
export const INIT_SHELL = '/etc/assay/sh';

const PUBLIC = anyOf(
  ({ toolchain }) => toolchain?.etc?.named,
  /^(alternatives|ld\.so\.cache|fonts|localtime|os-release|mime\.types|protocols|services|chromium.*|ImageMagick-\d+|texmf|odbcinst\.ini)$/,
);
const PUBLIC_PATHS = [
  ...['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/ca-trust', 'ca-certificates/extracted'],
  ...['crypto-policies', ...allOf(({ toolchain }) => toolchain?.etc?.paths)],
];
/** On NixOS, the links in /etc lead through this one to the store. */
const STATIC = '/etc/static';

/** Files are copied into one folder, since each mount adds to every start. */
export class Etc {
  readonly #folder = makeScratch('etc');
  readonly #names = fs.readdirSync('/etc');
  readonly #taken = new Set<string>();
  readonly args = ['--ro-bind', this.#folder, '/etc'];

  constructor() {
    for (const name of [...this.#names.filter((name) => PUBLIC.test(name)), ...PUBLIC_PATHS.flatMap(expanded)]) {
      this.#take(name);
    }
    if (fs.existsSync(STATIC)) fs.symlinkSync(fs.realpathSync(STATIC), join(this.#folder, basename(STATIC)));
    for (const [name, text] of Object.entries(identityFiles(SANDBOX_UID, SANDBOX_UID)))
      fs.writeFileSync(join(this.#folder, name), text);
    const shell = join(this.#folder, relative('/etc', INIT_SHELL));
    fs.mkdirSync(dirname(shell));
    fs.writeFileSync(shell, fs.readFileSync('/bin/sh'), { mode: 0o100 });
  }

  /** Adds these programs' own settings, as far as they are still what their package shipped, and so hold no secret. */
  addSettingsOf(programs: string[]): void {
    const stems = new Set(programs.flatMap((name) => findProgram(name) ?? []).flatMap(stemsOf));
    const names = this.#names.filter((name) => stems.has(stemOf(name)) && !this.#taken.has(name));
    if (names.length === 0) return;
    for (const name of names) this.#taken.add(name);
    const shipped = String(readIfPresent('/var/lib/dpkg/status')).matchAll(/^ \/etc\/(([^/\s]+)\S*) (\w{32})$/gm);
    for (const [, path = '', name = '', md5] of shipped) {
      const content = names.includes(name) && orElse(() => fs.readFileSync(join('/etc', path)));
      if (!content || createHash('md5').update(content).digest('hex') !== md5) continue;
      fs.mkdirSync(dirname(join(this.#folder, path)), { recursive: true });
      if (!fs.existsSync(join(this.#folder, path))) fs.writeFileSync(join(this.#folder, path), content);
    }
  }

  #take(name: string): void {
    const [path, copy] = [join('/etc', name), join(this.#folder, name)];
    if (!fs.existsSync(path) || !(fs.statSync(path).mode & fs.constants.S_IROTH)) return;
    const isFolder = fs.statSync(path).isDirectory();
    this.#taken.add(name);
    fs.mkdirSync(isFolder ? copy : dirname(copy), { recursive: true });
    if (isFolder) this.args.push('--ro-bind', path, path);
    else fs.copyFileSync(path, copy);
  }
}

/** One `*` may stand for a folder, such as a version's. */
function expanded(path: string): string[] {
  const [before = '', after] = path.split('/*/');
  if (after === undefined) return [path];
  return orElse(() => fs.readdirSync(join('/etc', before)), []).map((name) => join(before, name, after));
}

/** A program's settings are named after it, or after the folder that it is installed in. */
function stemsOf(program: string): string[] {
  const folder = /^\/usr\/(?:lib|share)\/([^/]+)\//.exec(fs.realpathSync(program))?.[1];
  return [basename(program), folder ?? []].flat().map(stemOf);
}

function stemOf(name: string): string {
  return name.toLowerCase().replace(/([-.]?\d[\d.]*|\.(conf|cfg|ini))$/, '');
}
