import { isAbsolute } from 'node:path';

export const NPMRC = '.npmrc';
export const REGISTRY_KEY = /^(@[^:]+:)?registry$/;

/**
 * The settings of a repository's .npmrc that need a host or a file from outside its tree.
 * npm is never asked, since it would put the user's variables into them and read other files that they name.
 */
export function outsideSettings(npmrc: Buffer | undefined): Record<string, string> {
  const pairs = String(npmrc ?? '').matchAll(/^[ \t\ufeff]*([^\s=;#]+)[ \t]*=[ \t]*(?:"(.*)"|'(.*)'|([^;#\r\n]*))/gm);
  const settings = new Map([...pairs].map(([, key = '', ...forms]) => [key, forms.join('').trim()]));
  return Object.fromEntries(
    [...settings].filter(([key, value]) => REGISTRY_KEY.test(key) || (key === 'cafile' && isAbsolute(value))),
  );
}
