import { parseEnv } from 'node:util';

/** A shorter value is in too many texts. */
const SHORTEST = 8;
/** Values that any change may hold by chance. */
const COMMONPLACE =
  /^(development|production|password|postgres(ql)?|disabled|[-=#/*\s]*|(\w+:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?\/?)$/i;
const SETTING = /^["']?[\w.-]+["']?\s*(?:=|:(?!\/\/))\s*(?!=*$)["']?(.*?)["']?,?$/;
const PASSWORD = /:\/\/[^:/@]*:([^@]+)@/;

/** The values in a file of settings. Of any other file, such as a key, each line that is one word. */
export function secretsIn(path: string, text: string): string[] {
  const plain = text.replace(/^\uFEFF/, '');
  const inJson = [...plain.matchAll(/":\s*"((?:\\.|[^"\\])*)"/g)].map(([, value]) => value);
  const values = /(^|[./])env(\.|$)/.test(path)
    ? Object.values(parseEnv(plain))
    : [...plain.split('\n').map((line) => valueIn(line.trim())), ...inJson];
  // Output is redacted a line at a time.
  return values
    .flatMap((value = '') => value.split(/\r?\n|\\n/))
    .flatMap((value) => [value, PASSWORD.exec(value)?.[1] ?? ''])
    .filter((value) => value.length >= SHORTEST && !COMMONPLACE.test(value) && !value.includes('\0'));
}

function valueIn(line: string): string {
  return SETTING.exec(line)?.[1] ?? (/\s|:$|^\[/.test(line) ? '' : line);
}
