import { statSync } from 'node:fs';
import type { Language } from '../languages/language.ts';
import { allOf, languageOf } from '../languages/languages.ts';
import { Registries } from '../languages/shared/registries.ts';
import { PROXY_URL, SANDBOX_HOME } from './grant.ts';

const BUNDLE = '.authorities.pem';
const CERTIFICATE_VARIABLES = ['SSL_CERT_FILE', 'SSL_CERT_DIR', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'];

/** Asking a package manager takes up to a second. With `paths`, only those are asked that the paths or `setup` call for. */
export async function findRegistries(
  readBase: Registries['readBase'] = async () => undefined,
  setup = '',
  paths?: string[],
): Promise<Registries> {
  const found = new Registries(PROXY_URL, readBase, setup);
  for (const name of [...CERTIFICATE_VARIABLES, ...allOf(({ toolchain }) => toolchain?.certificates)]) {
    const paths = process.env[name]?.split(':').filter(Boolean) ?? [];
    if (paths.length > 0) found.env[name] = paths.map((path) => found.trust(path)).join(':');
  }
  const [written, words] = [new Set(paths?.map(languageOf)), setup.split(/[^\w.]+/)];
  const isUsed = (language: Language) =>
    !paths || written.has(language) || language.toolchain?.programs?.some((name) => words.includes(name));
  await Promise.all(allOf((language) => (isUsed(language) ? language.toolchain?.registries?.(found) : undefined)));
  if (found.logins.size > 0) await trustTheProxy(found);
  return found;
}

/** To add a login, the proxy answers in the registry's name. So one file takes the place of each that names authorities. */
async function trustTheProxy(found: Registries): Promise<void> {
  const { authoritiesWith, variablesNaming } = await import('./egress/trust.ts');
  const files = found.mounts.filter(({ source }) => statSync(source).isFile());
  const bundle = `${SANDBOX_HOME}/${BUNDLE}`;
  const replaced = (path: string) => (files.some(({ target }) => target === path) ? bundle : path);
  for (const texts of [found.env, found.home]) {
    for (const [name, text] of Object.entries(texts))
      texts[name] = text.replace(/\/assay\/certificates\/\d+/g, replaced);
  }
  found.authorities = authoritiesWith(files.map(({ source }) => source));
  found.home[BUNDLE] = found.authorities;
  Object.assign(found.env, variablesNaming(bundle));
}
