export const REDACTED = '[redacted]';

/** Finds known secrets in text: plain, or as hex, base64, a URL part or a JSON string. */
export class Redactor {
  readonly #forms = new Set<string>();
  #pattern: RegExp | undefined;

  constructor(secrets: Iterable<string> = []) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    if (secret === '') return;
    for (const form of formsOf(secret)) this.#forms.add(form);
    this.#pattern = undefined;
  }

  finds(text: string): boolean {
    return [...this.#forms].some((form) => text.includes(form));
  }

  redact(text: string): string {
    if (this.#forms.size === 0) return text;
    // Longest first, so that a secret which holds another is removed whole.
    const longestFirst = () => [...this.#forms].sort((a, b) => b.length - a.length);
    this.#pattern ??= new RegExp(longestFirst().map(escapeRegExp).join('|'), 'g');
    return text.replace(this.#pattern, REDACTED);
  }
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const hex = bytes.toString('hex');
  const whole = [bytes.toString('base64'), bytes.toString('base64url')];
  const escaped = [encodeURIComponent(bytes.toString()), JSON.stringify(secret).slice(1, -1)];
  return [secret, hex, hex.toUpperCase(), ...whole, ...escaped, ...base64Cores(bytes)];
}

/** Inside longer base64 a secret starts at one of three offsets, and its first and last letters depend on its neighbours. */
function base64Cores(bytes: Buffer): string[] {
  return [0, 1, 2]
    .map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)))
    .filter((core) => core.length >= 6)
    .flatMap((core) => [core.toString('base64'), core.toString('base64url')]);
}
