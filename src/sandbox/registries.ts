import { allOf } from '../languages/languages.ts';
import { Registries } from '../languages/shared/registries.ts';
import { PROXY_URL } from './grant.ts';

const CERTIFICATE_VARIABLES = ['SSL_CERT_FILE', 'SSL_CERT_DIR', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'];

export async function findRegistries(
  readBase: Registries['readBase'] = async () => undefined,
  setup = '',
): Promise<Registries> {
  const found = new Registries(PROXY_URL, readBase, setup);
  for (const name of [...CERTIFICATE_VARIABLES, ...allOf(({ toolchain }) => toolchain?.certificates)]) {
    const paths = process.env[name]?.split(':').filter(Boolean) ?? [];
    if (paths.length > 0) found.env[name] = paths.map((path) => found.trust(path)).join(':');
  }
  await Promise.all(allOf(({ toolchain }) => toolchain?.registries?.(found)));
  return found;
}
