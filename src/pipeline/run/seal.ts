import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from 'node:crypto';
import { remembered } from '../../util/collections.ts';
import { orElse } from '../../util/errors.ts';

const CIPHER = 'aes-256-gcm';

/** Encrypts a text so that only a run with the same secrets can read it. With none, it keeps nothing. */
export class Seal {
  readonly #salt = randomBytes(16).toString('base64');
  readonly #keys = new Map<string, Buffer>();

  constructor(private readonly secrets: string[]) {}

  close(text: string): string | null {
    if (this.secrets.length === 0) return null;
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, this.#key(this.#salt), nonce);
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    return [this.#salt, ...[nonce, cipher.getAuthTag(), body].map((part) => part.toString('base64'))].join(' ');
  }

  open(sealed: string): string | undefined {
    const [salt = '', nonce = '', tag = '', body = ''] = sealed.split(' ');
    return orElse(() => {
      const cipher = createDecipheriv(CIPHER, this.#key(salt), Buffer.from(nonce, 'base64'));
      cipher.setAuthTag(Buffer.from(tag, 'base64'));
      return Buffer.concat([cipher.update(body, 'base64'), cipher.final()]).toString();
    });
  }

  #key(salt: string): Buffer {
    return remembered(this.#keys, salt, () => scryptSync(JSON.stringify(this.secrets.toSorted()), salt, 32));
  }
}
