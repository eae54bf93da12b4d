import { readFileSync } from 'node:fs';
import { assetPath } from '../../util/assets.ts';
import { ask, type Registries } from '../shared/registries.ts';

/** Java obeys no variable that names a proxy. */
export async function addRegistries(found: Registries): Promise<void> {
  if (!/\b(mvn|gradle)w?\b/.test(found.setup)) return;
  const { hostname, port } = new URL(found.proxy);
  const flags = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=${hostname} -D${scheme}.proxyPort=${port}`);
  found.env.JAVA_TOOL_OPTIONS = flags.join(' ');
  for (const name of ['maven-fetch.sh', 'gradle-fetch.gradle'])
    found.home[name] = readFileSync(assetPath(name), 'utf8');
  if (!/\bmvnw?\b/.test(found.setup)) return;
  const proxy = element('proxy', element('host', hostname), element('port', port));
  const profile = element('profile', element('id', 'assay'), ...repositoriesAt(await ownRepositories(found)));
  const active = element('activeProfiles', element('activeProfile', 'assay'));
  found.home['.m2/settings.xml'] = element('settings', element('proxies', proxy), element('profiles', profile), active);
}

/** As Maven lists them for an empty project, with the user's mirrors applied. */
async function ownRepositories(found: Registries): Promise<string[]> {
  const said = await ask(['mvn', '--batch-mode', '--offline', '-X', '-f', assetPath('maven-empty.xml'), 'validate']);
  const listed = /Repositories \(dependencies\).*/.exec(said)?.[0].match(/(?<=\()\w+:[^,]+/g) ?? [];
  // Every sandbox has the system's folders, and the links in a repository there lead to others of them.
  return listed.map((address) => (address.startsWith('file:///usr/') ? address : found.allowOrMount(address)));
}

/** The last takes the place of Maven's own. */
function repositoriesAt(addresses: string[]): string[] {
  const each = addresses.map((address, index) => {
    const id = index === addresses.length - 1 ? 'central' : `own-${index}`;
    return element('id', id) + element('url', address.replaceAll('&', '&amp;'));
  });
  return ['repositor', 'pluginRepositor'].map((stem) =>
    element(`${stem}ies`, ...each.map((one) => element(`${stem}y`, one))),
  );
}

function element(tag: string, ...inside: string[]): string {
  return `<${tag}>${inside.join('')}</${tag}>`;
}
