import { homedir } from 'node:os';
import { join } from 'node:path';
import { unescape as decode } from 'node:querystring';
import { readIfPresent } from '../../util/files.ts';
import { basicLogin, type Registries } from '../shared/registries.ts';

const SOURCE = /\bsource[ (:]*["'](https?:\/\/[^"'\s]+)["']/g;

/** Bundler's mirrors, and the user's logins to the Gemfile's sources. Only `[setup] hosts` lets those be reached. */
export async function addRegistries(found: Registries): Promise<void> {
  if (!/\bbundle\b/.test(found.setup)) return;
  const { BUNDLE_USER_CONFIG = join(homedir(), '.bundle/config') } = process.env;
  const lines = String(readIfPresent(BUNDLE_USER_CONFIG) ?? '').matchAll(/^(BUNDLE_\S+): (["']?)(.*?)\2\r?$/gm);
  const settings = { ...Object.fromEntries([...lines].map(([, key, , value]) => [key, value])), ...process.env };

  const mirrors = Object.keys(settings).filter((key) => /^BUNDLE_MIRROR__/.test(key) && /^https?:/.test(settings[key]));
  const written = mirrors.map((key) => `${key}: ${JSON.stringify(found.allow(settings[key]))}\n`);
  if (written.length > 0) found.home['.bundle/config'] = `---\n${written.join('')}`;

  const gemfile = String((await found.readBase('Gemfile')) ?? (await found.readBase('gems.rb')) ?? '');
  const sources = [...gemfile.matchAll(SOURCE)].map(([, address = '']) => address);
  for (const address of [...sources, ...mirrors.map((key) => settings[key])].filter((each) => URL.canParse(each))) {
    const login = settings[keyFor(address.replace(/\/?$/, '/'))] ?? settings[keyFor(new URL(address).hostname)];
    const [user = '', ...password] = login?.split(':').map((part: string) => decode(part)) ?? [];
    if (user) found.logIn(address, basicLogin(user, password.join(':')));
  }
}

function keyFor(name: string): string {
  return `BUNDLE_${name.replaceAll('.', '__').replaceAll('-', '___').toUpperCase()}`;
}
