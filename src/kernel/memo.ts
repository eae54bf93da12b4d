import { utimes } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent, writeAtomically } from '../util/files.ts';
import { canonicalJson, digestOf } from './digest.ts';

/** Results that can be made again, kept under the digest of all that they depend on. Deleting one costs only time. */
export class Memo {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  get<T>(key: unknown): T | undefined {
    const path = join(this.folder, digestOf(key));
    const text = readIfPresent(path)?.toString();
    // Tells garbage collection that it is in use.
    if (text) utimes(path, new Date(), new Date(), () => {});
    // A power cut can leave a file empty.
    return text ? (JSON.parse(text) as T) : undefined;
  }

  set(key: unknown, value: unknown): void {
    writeAtomically(join(this.folder, digestOf(key)), canonicalJson(value), 0o600);
  }
}
