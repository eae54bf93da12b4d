import { isAbsolute } from 'node:path';
import type { SetupFile } from '../language.ts';

export const NPMRC = '.npmrc';
export const REGISTRY_KEY = /^(@[^:]+:)?registry$/;
export const VARIABLE = /\$\{(\w+)\??\}/g;

export function settingsIn(npmrc: Buffer | undefined): Record<string, string> {
  const pairs = String(npmrc ?? '').matchAll(/^[ \t\ufeff]*([^\s=;#]+)[ \t]*=[ \t]*(?:"(.*)"|'(.*)'|([^;#\r\n]*))/gm);
  return Object.fromEntries([...pairs].map(([, key = '', ...forms]) => [key, forms.join('').trim()]));
}

/**
 * The settings of a repository's .npmrc that need a host, a file or a variable from outside its tree.
 * npm is never asked, since it would put the user's variables into them and read other files that they name.
 */
export function outsideSettings(npmrc: Buffer | undefined): Record<string, string> {
  const settings = Object.entries(settingsIn(npmrc));
  const registries = settings.flatMap(([key, value]) => (REGISTRY_KEY.test(key) ? `${value}/` : []));
  // A token for a registry that the file does not name is for publishing.
  const isLogin = (key: string, value: string) =>
    /^\/\/.*:_auth(Token)?$/.test(key) &&
    value.includes('${') &&
    registries.some((address) => address.includes(`//${key.split('/')[2]}/`));
  return Object.fromEntries(
    settings.filter(
      ([key, value]) => REGISTRY_KEY.test(key) || (key === 'cafile' && isAbsolute(value)) || isLogin(key, value),
    ),
  );
}

export const npmrcFile: SetupFile = {
  path: NPMRC,
  asksFor: (bytes) =>
    Object.entries(outsideSettings(bytes)).map(([key, value]) => ({ values: { [key]: value }, effect: effectOf(key) })),
};

function effectOf(key: string): string {
  if (key.startsWith('//')) return 'packages are read from this registry with this variable of yours';
  return key === 'cafile' ? 'setup and agents may read this file' : 'setup and agents may reach this host';
}
