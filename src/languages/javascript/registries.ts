import { ask, type Registries } from '../shared/registries.ts';
import { NPMRC, outsideSettings, REGISTRY_KEY } from './npmrc.ts';

// Each generation of Yarn has its own name for the setting, and fails on the other's.
const YARN_SETTINGS = { registry: 'YARN_REGISTRY', npmRegistryServer: 'YARN_NPM_REGISTRY_SERVER' };

export async function addRegistries(found: Registries): Promise<void> {
  await Promise.all([addNpm(found), addYarn(found)]);
  // A Yarn that setup installs has no settings of the user's, and its own default may not be reached.
  const { COREPACK_NPM_REGISTRY: npm } = found.env;
  if (npm) for (const variable of Object.values(YARN_SETTINGS)) found.env[variable] ??= npm;
  // Yarn 2 and later ignore HTTPS_PROXY.
  Object.assign(found.env, { YARN_HTTP_PROXY: found.proxy, YARN_HTTPS_PROXY: found.proxy });
  Object.assign(found.env, { npm_config_audit: 'false', npm_config_update_notifier: 'false' });
}

/** pnpm reads the same settings. */
async function addNpm(found: Registries): Promise<void> {
  const ofBase = outsideSettings(await found.readBase(NPMRC));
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
  found.home[NPMRC] = lines.join('\n');
}

async function addYarn(found: Registries): Promise<void> {
  for (const [key, variable] of Object.entries(YARN_SETTINGS)) {
    const address = await ask(['yarn', 'config', 'get', key]);
    if (URL.canParse(address)) found.env[variable] = found.allow(address);
  }
}
