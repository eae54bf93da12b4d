import { ask, type Registries } from '../shared/registries.ts';

const PIP_DEFAULTS = 'from pip._internal.models.index import PyPI as p; print(p.simple_url, p.file_storage_domain)';

export async function addRegistries(found: Registries): Promise<void> {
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
