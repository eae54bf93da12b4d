import { posix } from 'node:path';
import { changedKeys, difference, type Keys, type ManifestReader, valueAt } from '../../shared/manifests/reader.ts';
import { jsonDocument } from './documents.ts';

const PLAIN = /^(version|description|license|publish)$/;

export const readDenoSettings: ManifestReader = (before, after, { path, isGuarded }) => {
  const [old, now] = [jsonDocument(before, 'jsonc'), jsonDocument(after, 'jsonc')];
  // An export has no patterns, so a new one changes what no old import means.
  const isNewExport = (keys: Keys) => {
    const target =
      keys[0] === 'exports' && keys.length === 2 && !valueAt(old.value, ...keys) && valueAt(now.value, ...keys);
    return typeof target === 'string' && target.startsWith('./') && !isGuarded(posix.join(posix.dirname(path), target));
  };
  return changedKeys(old.value, now.value).map((keys) =>
    difference(old, now, keys, PLAIN.test(keys[0] ?? '') || isNewExport(keys) ? 'plain' : 'person'),
  );
};
