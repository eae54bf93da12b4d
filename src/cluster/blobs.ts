// The storage that a wave and its workers share. All content goes this way, and Temporal sees only digests.
import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { canonicalJson, type Digest, isDigest, sha256 } from '../kernel/digest.ts';
import type { Store, Stored } from '../kernel/store.ts';
import { AssayError, messageOf } from '../util/errors.ts';
import { Slots } from '../util/slots.ts';
import { folderStorage } from './folder.ts';
import { type Storage, s3Storage } from './s3.ts';

const MAX_BYTES = 2 ** 31 - 1;
const AT_ONCE = 16;
const PATIENCE_MS = 120_000;
const RETRY_MS = 2000;
const HINT = 'Set it to s3://BUCKET/PREFIX, or to the full path of a folder that all machines share.';

export class Blobs {
  readonly #slots = new Slots(AT_ONCE);
  #hasWorked = false;

  private constructor(
    readonly address: string,
    private readonly storage: Storage,
  ) {}

  /** Rejects unless ASSAY_BLOBS can be written and read. */
  static async open(): Promise<Blobs> {
    const address = process.env.ASSAY_BLOBS;
    if (!address) throw new AssayError('no-blobs', 'A cluster needs ASSAY_BLOBS, which is not set.', { hint: HINT });
    // A folder that is not there is most often a share that is not mounted.
    if (
      !address.startsWith('s3://') &&
      !(isAbsolute(address) && statSync(address, { throwIfNoEntry: false })?.isDirectory())
    )
      throw new AssayError('no-blobs', `ASSAY_BLOBS names ${address}, which is not the full path of a folder.`, {
        hint: HINT,
      });
    const blobs = new Blobs(address, address.startsWith('s3://') ? s3Storage(address) : folderStorage(address));
    await blobs.get(await blobs.put(''));
    blobs.#hasWorked = true;
    return blobs;
  }

  async put(content: string | Uint8Array): Promise<Digest> {
    if (content.length > MAX_BYTES) throw new AssayError('too-large', 'No more than 2 GB can go to a worker at once.');
    const digest = sha256(content);
    await this.write(keyOf(digest), content);
    return digest;
  }

  async get(digest: Digest): Promise<Buffer> {
    const content = await this.read(keyOf(digest));
    if (content && sha256(content) === digest) return content;
    const where = `${keyOf(digest)} in ${this.address}`;
    if (!content)
      throw new AssayError('blob-missing', `There is no blob ${where}.`, {
        hint: 'Give the wave and every worker the same ASSAY_BLOBS.',
      });
    throw new AssayError('blob-altered', `The blob ${where} was altered: it does not match its digest.`, {
      hint: 'Find out who can write there. The next wave sends it again.',
    });
  }

  putJson<T>(document: T): Promise<Stored<T>> {
    return this.put(canonicalJson(document));
  }

  async getJson<T>(digest: Stored<T>): Promise<T> {
    return JSON.parse(String(await this.get(digest)));
  }

  /** Sends each stored file that the document names. */
  send(store: Store, document: unknown, put = (digest: Digest) => this.put(store.get(digest))): Promise<Digest[]> {
    const named = new Set(canonicalJson(document).match(/\b[0-9a-f]{64}\b/g) as Digest[] | null);
    return Promise.all([...named].filter((digest) => store.has(digest)).map(put));
  }

  async receive(store: Store, digests: Digest[]): Promise<void> {
    // What is there already is put again, so that garbage collection sees it in use.
    await Promise.all(digests.map(async (one) => store.put(store.has(one) ? store.get(one) : await this.get(one))));
  }

  read(key: string): Promise<Buffer | undefined> {
    return this.#use(() => this.storage.read(key));
  }

  write(key: string, content: string | Uint8Array): Promise<void> {
    return this.#use(() => this.storage.write(key, content));
  }

  /** Storage that has worked is waited for, since finished work may hang on it. */
  #use<T>(job: () => Promise<T>): Promise<T> {
    const deadline = Date.now() + (this.#hasWorked ? PATIENCE_MS : 0);
    const attempt = (): Promise<T> =>
      job().catch((cause) => {
        if (Date.now() < deadline) return sleep(RETRY_MS).then(attempt);
        const why = messageOf(cause) || cause.code;
        throw new AssayError('no-blobs', `ASSAY_BLOBS (${this.address}) cannot be used: ${why}`, { cause });
      });
    return this.#slots.use(attempt);
  }
}

function keyOf(digest: Digest): string {
  if (!isDigest(digest)) throw new AssayError('bad-digest', 'A blob was named by something that is not a SHA-256.');
  return `sha256/${digest.slice(0, 2)}/${digest.slice(2)}`;
}
