import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { assetPath } from '../../util/assets.ts';
import { readIfPresent } from '../../util/files.ts';
import { SANDBOX_HOME } from '../shared/places.ts';
import { ask, basicLogin, type Registries } from '../shared/registries.ts';
import { NPMRC, outsideSettings, REGISTRY_KEY, settingsIn, VARIABLE } from './npmrc.ts';

// Each generation of Yarn has its own name for the setting, and fails on the other's.
const YARN_SETTINGS = { registry: 'YARN_REGISTRY', npmRegistryServer: 'YARN_NPM_REGISTRY_SERVER' };
const HEADERS_HOOK = '.assay-node-headers.cjs';

export async function addRegistries(found: Registries): Promise<void> {
  await Promise.all([addNpm(found), addYarn(found)]);
  // A Yarn that setup installs has no settings of the user's, and its own default may not be reached.
  const { COREPACK_NPM_REGISTRY: npm } = found.env;
  if (npm) for (const variable of Object.values(YARN_SETTINGS)) found.env[variable] ??= npm;
  // Yarn 2 and later ignore HTTPS_PROXY.
  Object.assign(found.env, { YARN_HTTP_PROXY: found.proxy, YARN_HTTPS_PROXY: found.proxy });
  Object.assign(found.env, { npm_config_audit: 'false', npm_config_update_notifier: 'false' });
  // Only the sandbox knows which Node builds an addon: an image's, or the one that a version manager picks.
  found.home[HEADERS_HOOK] = readFileSync(assetPath('node-headers.cjs'), 'utf8');
  found.env.NODE_OPTIONS = `--require=${SANDBOX_HOME}/${HEADERS_HOOK}`;
}

/** pnpm reads the same settings. */
async function addNpm(found: Registries): Promise<void> {
  const npmrc = await found.readBase(NPMRC);
  const ofBase = outsideSettings(npmrc);
  // pnpm and Yarn stop at a variable that is not set.
  for (const [key, value] of Object.entries(settingsIn(npmrc))) {
    if (key.startsWith('//'))
      for (const [, name = ''] of value.matchAll(VARIABLE))
        if (/token|auth|pass|key|_pat$/i.test(name)) found.env[name] ??= 'withheld';
  }
  // Scoped registries have no variable that a shell passes on.
  const lines: string[] = [];
  const ofUser = JSON.parse((await ask(['npm', 'config', 'list', '--json'])) || '{}');
  const settings: Record<string, unknown> = { ...ofUser, ...ofBase };
  for (const [key, value] of Object.entries(settings)) {
    if (REGISTRY_KEY.test(key)) lines.push(`${key}=${found.allow(String(value))}`);
  }
  if (settings.registry) found.env.COREPACK_NPM_REGISTRY = found.allow(String(settings.registry)).replace(/\/$/, '');
  // The tree's .npmrc would outrank the sandbox's, with a path that is not there.
  if (ofBase.cafile) found.env.npm_config_cafile = found.trust(ofBase.cafile);
  else if (settings.cafile) lines.push(`cafile=${found.trust(String(settings.cafile))}`);
  else for (const pem of [settings.ca ?? []].flat()) lines.push(`ca[]=${JSON.stringify(pem)}`);
  if (settings['strict-ssl'] === false) lines.push('strict-ssl=false');
  // npm prints no credential, so its file is read. None is sent to a host whose certificate goes unchecked.
  else
    addLogins(
      found,
      { ...settingsIn(readIfPresent(String(ofUser.userconfig ?? join(homedir(), NPMRC)))), ...ofBase },
      settings,
    );
  found.home[NPMRC] = lines.join('\n');
}

function addLogins(found: Registries, written: Record<string, string>, settings: Record<string, unknown>): void {
  const addresses = Object.entries(settings).flatMap(([key, value]) => (REGISTRY_KEY.test(key) ? `${value}/` : []));
  for (const place of new Set(Object.keys(written).flatMap((key) => /^\/\/.*(?=:\w+$)/.exec(key) ?? []))) {
    const [token, auth, user, password] = ['_authToken', '_auth', 'username', '_password'].map((name) =>
      written[`${place}:${name}`]?.replace(VARIABLE, (_, variable) => process.env[variable] ?? ''),
    );
    const basic = user && password && basicLogin(user, Buffer.from(password, 'base64').toString());
    const login = token ? `Bearer ${token}` : auth ? `Basic ${auth}` : basic;
    const scheme = addresses.some((address) => address.startsWith(`http://${place.split('/')[2]}/`))
      ? 'http:'
      : 'https:';
    if (login && URL.canParse(scheme + place)) found.logIn(scheme + place, login);
  }
}

async function addYarn(found: Registries): Promise<void> {
  for (const [key, variable] of Object.entries(YARN_SETTINGS)) {
    const address = await ask(['yarn', 'config', 'get', key]);
    if (URL.canParse(address)) found.env[variable] = found.allow(address);
  }
}
