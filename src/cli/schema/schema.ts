import { join } from 'node:path';
import { AssayError } from '../../util/errors.ts';
import { didYouMean } from '../../util/suggest.ts';
import { namedDestination } from '../ui/destination.ts';
import { plural, table } from '../ui/format.ts';
import { print } from '../ui/output.ts';
import { printable } from '../ui/style.ts';
import { FILE_KINDS, jsonSchemaOf } from './schemas.ts';

export function schema(wanted: string | undefined, { output }: { output?: string }): void {
  const kinds = FILE_KINDS.filter(({ name, file }) => wanted === undefined || [name, file].includes(wanted));
  if (kinds.length === 0) {
    const hint =
      didYouMean(
        wanted ?? '',
        FILE_KINDS.map(({ name }) => name),
      ) ?? '`assay schema` lists them.';
    throw new AssayError('usage', `There is no schema "${wanted}".`, { hint });
  }
  if (output === undefined && wanted === undefined) {
    print(table(kinds.map(({ name, file }) => [name, file])));
    return;
  }
  for (const kind of kinds) {
    const path = output === undefined ? '-' : join(output, `${kind.name}.schema.json`);
    namedDestination(path).write(`${JSON.stringify(jsonSchemaOf(kind), null, 2)}\n`);
  }
  if (output !== undefined) print(`Wrote ${plural(kinds.length, 'schema')} in ${printable(output)}.`);
}
