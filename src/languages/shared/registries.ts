import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { unescape as decode } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { readIfPresent } from '../../util/files.ts';
import { timeLimit } from '../../util/timers.ts';

/** Where a mirror on disk keeps the files that the pages of its `simple` folder link to. */
const BESIDE_AN_INDEX = ['packages', 'files'];

/** What setup needs to install as the user's own package managers would. */
export class Registries {
  readonly hosts = new Set<string>();
  readonly env: Record<string, string> = {};
  readonly mounts: { access: 'read'; source: string; target: string }[] = [];
  /** Files for the sandbox's home folder, by name. */
  readonly home: Record<string, string> = {};
  /** Authorization headers, by the start of the addresses that they are for. Only the proxy gets them. */
  readonly logins = new Map<string, string>();
  /** The certificates that the proxy checks those registries against. */
  authorities: string | undefined;
  readonly proxy: string;
  /** The command that will install. A package manager that it does not name need not be asked. */
  readonly setup: string;
  /** Only for a file that the user accepts with the policy. Nothing comes from the candidate or the checkout. */
  readonly readBase: (path: string) => Promise<Buffer | undefined>;

  constructor(proxy: string, readBase: Registries['readBase'], setup = '') {
    this.setup = setup;
    this.proxy = proxy;
    this.readBase = readBase;
  }

  /** Allows a registry, and returns its address without a user name or password, which the proxy adds. */
  allow(address: string): string {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) return address;
    this.hosts.add(`${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`);
    if (url.username || url.password) this.logIn(address, basicLogin(decode(url.username), decode(url.password)));
    return `${url.origin}${url.pathname}`;
  }

  logIn(address: string, authorization: string): void {
    const { origin, pathname } = new URL(address);
    this.logins.set(origin + pathname.replace(/\/*$/, '/'), authorization);
  }

  /** As `allow`, but a folder of packages is brought in, and ~/.netrc counts. Never for a setting that a checkout could give. */
  allowOrMount(address: string): string {
    const path = address.startsWith('file:///') ? fileURLToPath(address) : address;
    const login = /^https:/.test(address) && URL.canParse(address) && netrcLogin(new URL(address).hostname);
    if (login) this.logIn(address, login);
    if (!isAbsolute(path) || !existsSync(path)) return this.allow(address);
    const [name, place] = [basename(path), `/assay/packages/${this.mounts.length}`];
    for (const each of [name, ...(name === 'simple' ? BESIDE_AN_INDEX : [])]) {
      const source = join(dirname(path), each);
      if (existsSync(source))
        this.mounts.push({ access: 'read', source: realpathSync(source), target: `${place}/${each}` });
    }
    return pathToFileURL(`${place}/${name}`).href;
  }

  /** Brings in a certificate file or folder, and returns its path in the sandbox. */
  trust(path: string): string {
    const target = `/assay/certificates/${this.mounts.length}`;
    if (existsSync(path)) this.mounts.push({ access: 'read', source: realpathSync(path), target });
    return existsSync(path) ? target : path;
  }
}

export function basicLogin(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

function netrcLogin(host: string): string | undefined {
  const entries = String(readIfPresent(process.env.NETRC ?? join(homedir(), '.netrc')) ?? '').split(
    /(?:^|\s)(?=machine\s|default\s)/,
  );
  const own = entries.find((entry) => entry.split(/\s+/, 2).join(' ') === `machine ${host}`) ?? '';
  const [user = '', password] = ['login', 'password'].map(
    (key) => new RegExp(`\\s${key}\\s+("?)(.+?)\\1(\\s|$)`).exec(own)?.[2],
  );
  return password && basicLogin(user, password);
}

/** Empty where the program is missing. It runs at home, since each takes settings or code from the folder it is in. */
export function ask([program = '', ...args]: string[]): Promise<string> {
  const env = { ...process.env, COREPACK_ENABLE_NETWORK: '0', npm_config_update_notifier: 'false' };
  return promisify(execFile)(program, args, { cwd: homedir(), env, signal: timeLimit(600) }).then(
    ({ stdout }) => stdout.trim(),
    () => '',
  );
}
