import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { orElse } from '../util/errors.ts';
import { readJsonIfPresent, writeAtomically } from '../util/files.ts';
import { canonicalJson, digestOf } from './digest.ts';

/** Results that can be made again, kept under the digest of all that they depend on. Deleting one costs only time. */
export class Memo {
  constructor(readonly folder: string) {}

  get<T>(key: unknown): T | undefined {
    const path = join(this.folder, digestOf(key));
    const value = readJsonIfPresent<T>(path);
    // Tells garbage collection that it is in use.
    if (value !== undefined) orElse(() => utimesSync(path, new Date(), new Date()));
    return value;
  }

  set(key: unknown, value: unknown): void {
    writeAtomically(join(this.folder, digestOf(key)), canonicalJson(value), 0o600);
  }
}
