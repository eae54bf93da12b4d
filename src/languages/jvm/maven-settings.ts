import { assetPath } from '../../util/assets.ts';
import { readIfPresent } from '../../util/files.ts';
import { ask, basicLogin, type Registries } from '../shared/registries.ts';
import { type Element, parseXml } from '../shared/xml.ts';

/** A settings.xml with the user's repositories, and none of their passwords. */
export async function addMavenSettings(found: Registries): Promise<void> {
  const { hostname, port } = new URL(found.proxy);
  const proxy = element('proxy', element('host', hostname), element('port', port));
  const profile = element('profile', element('id', 'assay'), ...repositoriesAt(await ownRepositories(found)));
  const active = element('activeProfiles', element('activeProfile', 'assay'));
  found.home['.m2/settings.xml'] = element('settings', element('proxies', proxy), element('profiles', profile), active);
}

/** As Maven lists them for an empty project, with the user's mirrors applied. */
async function ownRepositories(found: Registries): Promise<string[]> {
  const said = await ask(['mvn', '--batch-mode', '--offline', '-X', '-f', assetPath('maven-empty.xml'), 'validate']);
  const listed = [...(/Repositories \(dependencies\).*/.exec(said)?.[0] ?? '').matchAll(/([^\s[]+) \((\w+:[^,]+)/g)];
  const logins = await ownLogins(/Reading user settings from (.+)/.exec(said)?.[1] ?? '');
  // Every sandbox has the system's folders, and the links in a repository there lead to others of them.
  return listed.map(([, id = '', address = '']) => {
    const reached = address.startsWith('file:///usr/') ? address : found.allowOrMount(address);
    const login = /^https?:/.test(address) && logins.get(id);
    if (login) found.logIn(address, login);
    return reached;
  });
}

/** By a repository's id. A password in braces is encrypted, and only Maven can read it. */
async function ownLogins(settings: string): Promise<Map<string, string>> {
  const inside = (parents: Element[], tag: string) =>
    parents.flatMap(({ children }) => children.filter((each) => each.tag === tag));
  const roots = await parseXml(String(readIfPresent(settings) ?? '<settings/>'));
  const logins = inside(inside(roots, 'servers'), 'server').flatMap((server) => {
    const [id = '', user = '', password = ''] = ['id', 'username', 'password'].map((tag) =>
      inside([server], tag)[0]
        ?.text.trim()
        .replace(/\$\{env\.(\w+)\}/g, (_, name) => process.env[name] ?? ''),
    );
    return password && !/^\{.*\}$/.test(password) ? [[id, basicLogin(user, password)] as const] : [];
  });
  return new Map(logins);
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
