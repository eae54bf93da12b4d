import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { outsideSettings, REGISTRY_KEY } from '../../languages/javascript/npmrc.ts';
import { type Mount, PROXY_URL } from '../../sandbox/grant.ts';
import { timeLimit } from '../../util/timers.ts';

const CERTIFICATE_VARIABLES = [
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
  ...['GIT_SSL_CAINFO', 'CARGO_HTTP_CAINFO'],
];
// Each generation of Yarn has its own name for the setting, and fails on the other's.
const YARN_SETTINGS = { registry: 'YARN_REGISTRY', npmRegistryServer: 'YARN_NPM_REGISTRY_SERVER' };
/** Where a mirror on disk keeps the files that the pages of its `simple` folder link to. */
const BESIDE_AN_INDEX = ['packages', 'files'];
const PIP_DEFAULTS = 'from pip._internal.models.index import PyPI as p; print(p.simple_url, p.file_storage_domain)';

/** What setup needs to install as the user's own package managers would. It holds no credential. */
export class Registries {
  readonly hosts = new Set<string>();
  readonly env: Record<string, string> = {};
  readonly mounts: Mount[] = [];
  /** The lines of the sandbox's ~/.npmrc. Scoped registries have no variable that a shell passes on. */
  readonly npmrc: string[] = [];

  /** Allows a registry, and returns its address without a user name or password. */
  allow(address: string): string {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) return address;
    this.hosts.add(`${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`);
    return `${url.origin}${url.pathname}`;
  }

  /** As `allow`, but a folder of packages is brought in. Never for a setting that a checkout could give. */
  allowOrMount(address: string): string {
    const path = address.startsWith('file:///') ? fileURLToPath(address) : address;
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

/**
 * Asks each package manager that is installed for the user's own settings, so Assay knows no registry's address.
 * `npmrc` is the base's, which the user has accepted. Nothing comes from the candidate or the checkout.
 */
export async function findRegistries(npmrc?: Buffer): Promise<Registries> {
  const found = new Registries();
  for (const name of CERTIFICATE_VARIABLES) {
    const paths = process.env[name]?.split(':').filter(Boolean) ?? [];
    if (paths.length > 0) found.env[name] = paths.map((path) => found.trust(path)).join(':');
  }
  await Promise.all([addNpm(found, outsideSettings(npmrc)), addYarn(found), addPip(found), addGo(found)]);
  // A Yarn that setup installs has no settings of the user's, and its own default may not be reached.
  const { COREPACK_NPM_REGISTRY: npm } = found.env;
  if (npm) for (const variable of Object.values(YARN_SETTINGS)) found.env[variable] ??= npm;
  // Yarn 2 and later ignore HTTPS_PROXY.
  Object.assign(found.env, { YARN_HTTP_PROXY: PROXY_URL, YARN_HTTPS_PROXY: PROXY_URL });
  return found;
}

/** pnpm reads the same settings. */
async function addNpm(found: Registries, ofBase: Record<string, string>): Promise<void> {
  const ofUser = JSON.parse((await ask(['npm', 'config', 'list', '--json'])) || '{}');
  const settings: Record<string, unknown> = { ...ofUser, ...ofBase };
  for (const [key, value] of Object.entries(settings)) {
    if (REGISTRY_KEY.test(key)) found.npmrc.push(`${key}=${found.allow(String(value))}`);
  }
  if (settings.registry) found.env.COREPACK_NPM_REGISTRY = found.allow(String(settings.registry)).replace(/\/$/, '');
  // The tree's .npmrc would outrank the sandbox's, with a path that is not there.
  if (ofBase.cafile) found.env.npm_config_cafile = found.trust(ofBase.cafile);
  else if (settings.cafile) found.npmrc.push(`cafile=${found.trust(String(settings.cafile))}`);
  else for (const pem of [settings.ca ?? []].flat()) found.npmrc.push(`ca[]=${JSON.stringify(pem)}`);
  if (settings['strict-ssl'] === false) found.npmrc.push('strict-ssl=false');
}

async function addYarn(found: Registries): Promise<void> {
  for (const [key, variable] of Object.entries(YARN_SETTINGS)) {
    const address = await ask(['yarn', 'config', 'get', key]);
    if (URL.canParse(address)) found.env[variable] = found.allow(address);
  }
}

async function addPip(found: Registries): Promise<void> {
  const lines = (await ask(['python3', '-m', 'pip', 'config', 'list'])).split('\n');
  const setting = (key: string) =>
    [':env:', 'install', 'global']
      .flatMap((section) => lines.filter((line) => line.startsWith(`${section}.${key}=`)))
      .map((line) => line.slice(line.indexOf('=') + 2, -1).replaceAll('\\n', ' '))[0];
  const addresses = (list: string) =>
    list
      .trim()
      .split(/\s+/)
      .map((address) => found.allowOrMount(address))
      .join(' ');

  const [index, extra, cert, trusted] = ['index-url', 'extra-index-url', 'cert', 'trusted-host'].map(setting);
  if (index) found.env.PIP_INDEX_URL = addresses(index);
  if (extra) found.env.PIP_EXTRA_INDEX_URL = addresses(extra);
  const [links, noIndex] = ['find-links', 'no-index'].map(setting);
  if (links) found.env.PIP_FIND_LINKS = addresses(links);
  if (noIndex) found.env.PIP_NO_INDEX = noIndex;
  if (cert) found.env.PIP_CERT = found.trust(cert);
  if (trusted) found.env.PIP_TRUSTED_HOST = trusted;
  for (const name of ['UV_DEFAULT_INDEX', 'UV_INDEX_URL', 'UV_EXTRA_INDEX_URL']) {
    if (process.env[name]) found.env[name] = addresses(process.env[name]);
  }
  const [standard = '', files] = (await ask(['python3', '-c', PIP_DEFAULTS])).split(' ');
  if (files && (!index || index.includes(new URL(standard).host))) addresses(`${standard} https://${files}`);
}

async function addGo(found: Registries): Promise<void> {
  const settings = await ask(['go', 'env', '-json', 'GOPROXY', 'GOSUMDB', 'GONOSUMDB', 'GONOPROXY']);
  const { GOPROXY, ...rest }: Record<string, string> = JSON.parse(settings || '{}');
  if (!GOPROXY) return;
  Object.assign(found.env, rest, { GOPROXY: GOPROXY.replace(/[^,|]+/g, (address) => found.allowOrMount(address)) });
  const [name = 'off', address] = rest.GOSUMDB?.split(' ') ?? [];
  if (name !== 'off') found.allow(address ?? `https://${name.split('+')[0]}`);
}

/** Empty where the program is missing. It runs at home, since each takes settings or code from the folder it is in. */
function ask([program = '', ...args]: string[]): Promise<string> {
  const env = { ...process.env, COREPACK_ENABLE_NETWORK: '0', npm_config_update_notifier: 'false' };
  return promisify(execFile)(program, args, { cwd: homedir(), env, signal: timeLimit(600) }).then(
    ({ stdout }) => stdout.trim(),
    () => '',
  );
}
