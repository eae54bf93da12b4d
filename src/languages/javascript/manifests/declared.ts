import { parseJson } from '../../../util/json.ts';
import { valueAt } from '../../shared/manifests/reader.ts';

/** The files that a package offers to its users. */
export function entriesIn(text: string): string[] {
  const stringsIn = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
  const manifest = parseJson(text);
  return stringsIn([
    valueAt(manifest, 'main') ?? 'index',
    ...['module', 'bin', 'exports'].map((key) => valueAt(manifest, key)),
  ]);
}
