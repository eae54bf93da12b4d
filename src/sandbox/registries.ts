import type { Language } from '../languages/language.ts';
import { allOf, languageOf } from '../languages/languages.ts';
import { Registries } from '../languages/shared/registries.ts';
import { PROXY_URL } from './grant.ts';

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
  return found;
}
