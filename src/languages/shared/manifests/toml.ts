import { parse } from 'smol-toml';
import type { Passage } from '../item.ts';
import type { Document, Keys } from './reader.ts';

const HEADER = /^\s*\[(\[?)([\w\s.'"()=-]+)\]\]?\s*(#.*)?$/;
const KEY = /^\s*((?:[\w.-]|"[^"]*"|'[^']*')+)\s*=/;

export function tomlDocument(text: string): Document {
  let places: Keys[] | undefined;
  const lines = text.split('\n');
  return {
    value: parse(text),
    passage(keys) {
      places ??= placesOf(lines);
      return passageAt(lines, places, keys);
    },
  };
}

/** `places` has the keys that each line lies under, and none for a line that says nothing. */
export function passageAt(lines: string[], places: Keys[], keys: Keys): Passage | undefined {
  const fits = (place: Keys) => place.length > 0 && keys.every((key, depth) => (place[depth] ?? key) === key);
  const first = places.findIndex(fits);
  return first < 0
    ? undefined
    : { text: lines.slice(first, places.findLastIndex(fits) + 1).join('\n'), line: first + 1 };
}

/** The parser keeps no positions. These serve only to show lines, and decide nothing. */
function placesOf(lines: string[]): Keys[] {
  const keysIn = (text = '') => (text.match(/[\w-]+|"[^"]*"|'[^']*'/g) ?? []).map((key) => key.replace(/["']/g, ''));
  const counts = new Map<string, number>();
  let [table, place, isInText]: [Keys, Keys, boolean] = [[], [], false];
  return lines.map((line) => {
    const [header, key] = isInText ? [] : [HEADER.exec(line), KEY.exec(line)];
    if (line.split(/"""|'''/).length % 2 === 0) isInText = !isInText;
    if (header) {
      const [first = '', ...rest] = keysIn(header[2]);
      if (header[1] && rest.length === 0) counts.set(first, (counts.get(first) ?? -1) + 1);
      table = [first, ...(counts.has(first) ? [String(counts.get(first))] : []), ...rest];
      // A header is shown with its whole table, and not with each field.
      place = [...table, ''];
    } else if (key) place = [...table, ...keysIn(key[1])];
    return line.trim() ? place : [];
  });
}
