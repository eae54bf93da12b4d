import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { AssayError } from '../util/errors.ts';
import { readIfPresent, writeAtomically } from '../util/files.ts';
import { canonicalJson, type Digest, isDigest, sha256 } from './digest.ts';

/** The digest of a JSON document of type T in the store. */
export type Stored<T> = Digest & { readonly __document?: T };

/** Bytes, each kept once under their SHA-256. */
export class Store {
  constructor(
    private readonly folder: string,
    private readonly beforePut: () => void = () => {},
  ) {}

  put(content: string | Uint8Array): Digest {
    this.beforePut();
    const digest = sha256(content);
    const path = this.pathOf(digest);
    const kept = readIfPresent(path);
    // A fresh time tells garbage collection that someone is about to name this digest.
    if (kept && sha256(kept) === digest) utimesSync(path, new Date(), new Date());
    else writeAtomically(path, content, 0o400);
    return digest;
  }

  putJson<T>(document: T): Stored<T> {
    return this.put(canonicalJson(document));
  }

  get(digest: Digest): Buffer {
    const content = readIfPresent(this.pathOf(digest));
    if (content && sha256(content) === digest) return content;
    throw this.damaged(digest);
  }

  damaged(digest: Digest): AssayError {
    const state = this.has(digest) ? 'damaged' : 'missing';
    return new AssayError('store-damaged', `The store's copy of ${digest} is ${state}.`, {
      hint: `Restore ${this.pathOf(digest)} from a backup. If it is lost for good, \`assay log restart\` begins again and deletes nothing.`,
    });
  }

  getJson<T>(digest: Stored<T>): T {
    return JSON.parse(this.get(digest).toString()) as T;
  }

  has(digest: Digest): boolean {
    return existsSync(this.pathOf(digest));
  }

  digests(): Digest[] {
    if (!existsSync(this.folder)) return [];
    return readdirSync(this.folder)
      .filter((prefix) => /^[0-9a-f]{2}$/.test(prefix))
      .flatMap((prefix) => readdirSync(join(this.folder, prefix)).map((rest) => prefix + rest))
      .filter(isDigest);
  }

  pathOf(digest: Digest): string {
    if (!isDigest(digest)) throw new AssayError('bad-digest', `"${digest}" is not a SHA-256.`);
    return join(this.folder, digest.slice(0, 2), digest.slice(2));
  }
}
