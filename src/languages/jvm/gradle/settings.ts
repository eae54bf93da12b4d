// A Gradle home for the sandbox, with the user's mirrors and none of their passwords.
import { readFileSync } from 'node:fs';
import { assetPath } from '../../../util/assets.ts';
import { basicLogin, type Registries } from '../../shared/registries.ts';
import { ownInitScripts, ownProperties, ownRepositories, type Repositories, type Repository } from './own.ts';
import { ROOT_SCRIPTS, wantedLogins } from './scripts.ts';

/** A build stops without a value, and the proxy puts the real login in its place. */
const STAND_IN = 'added-by-the-proxy';

export async function addGradleSettings(found: Registries): Promise<void> {
  await addLogins(found);
  const own = ownInitScripts().length > 0 && (await ownRepositories());
  if (!own) return;
  const places = Object.entries(own.places).map(([place, kept]) => [place, changesTo(own.builtIn, kept, found)]);
  found.home['gradle-home/mirrors.json'] = JSON.stringify(Object.fromEntries(places));
  found.home['gradle-home/init.d/mirrors.gradle'] = readFileSync(assetPath('gradle-mirrors.gradle'), 'utf8');
}

/** A repository that has moved to '' is removed. */
function changesTo(builtIn: Repositories['builtIn'], kept: Repository[], found: Registries) {
  const reach = ({ address, user, password, token }: Repository) => {
    // Gradle does not copy from a folder, and a check sees none but the system's.
    if (!/^https?:/.test(address)) return /^file:\/+usr\//.test(address) ? address : undefined;
    const reached = found.allowOrMount(address);
    if (token || password) found.logIn(address, token ?? basicLogin(user ?? '', password ?? ''));
    return reached;
  };
  const placeOf = (name: string) => {
    const now = kept.find(({ declared }) => declared === name);
    if (!now) return '';
    const isSame = now.address.includes(builtIn[name]?.replace('https://', '') ?? '');
    return (!isSame && reach(now)) || null;
  };
  const { other: _, ...named } = builtIn;
  return {
    added: kept.filter(({ declared }) => !declared).flatMap((each) => reach(each) ?? []),
    moved: Object.fromEntries(Object.entries(named).map(([name, address]) => [address, placeOf(name)])),
    others: placeOf('other'),
  };
}

/** The user has accepted each of these with the policy. */
async function addLogins(found: Registries): Promise<void> {
  const scripts = await Promise.all(ROOT_SCRIPTS.map(found.readBase));
  const properties = ownProperties();
  const standIns = new Set<string>();
  const valueIn = (expression: string) => {
    const names =
      expression.match(/[\w.-]+/g)?.map((name) => name.replace(/^((root)?project|System\.env)\./i, '')) ?? [];
    const property = names.find((name) => properties.has(name));
    const variable = /env/.test(expression) && names.find((name) => /^[A-Z\d_]+$/.test(name) && process.env[name]);
    if (property) standIns.add(property);
    else if (variable) found.env[variable] = STAND_IN;
    return property ? properties.get(property) : variable ? process.env[variable] : undefined;
  };
  for (const { address, user, password } of scripts.flatMap((script) => wantedLogins(String(script ?? '')))) {
    const secret = valueIn(password);
    if (!secret) continue;
    found.allow(address);
    found.logIn(address, basicLogin(/^["']([^"'$]*)["']$/.exec(user)?.[1] ?? valueIn(user) ?? '', secret));
  }
  if (standIns.size > 0)
    found.home['gradle-home/gradle.properties'] = [...standIns].map((name) => `${name}=${STAND_IN}\n`).join('');
}
