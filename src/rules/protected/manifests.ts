import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { allOf } from '../../languages/languages.ts';
import { orElse } from '../../util/errors.ts';

const OWN_VERSION = new Map(allOf(({ ownVersion }) => ownVersion).flatMap((places) => Object.entries(places)));

/** Whether two forms of a manifest say the same, but for the package's own version. */
export function differsOnlyInVersion(path: string, before: string, after: string): boolean {
  const place = OWN_VERSION.get(posix.basename(path));
  if (!place) return false;
  if (place instanceof RegExp) return place.test(before) && before.replace(place, '\0') === after.replace(place, '\0');
  const withoutVersion = (text: string) => {
    const manifest = path.endsWith('.json') ? JSON.parse(text) : parseToml(text);
    for (const table of place(manifest)) delete table?.version;
    // The order of keys counts, as it does in a package's `exports`.
    return JSON.stringify(manifest);
  };
  return orElse(() => withoutVersion(before) === withoutVersion(after), false);
}
