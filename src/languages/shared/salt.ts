import { createHash } from 'node:crypto';

/** Primes, so that no honest type which counts modulo something takes the new value for the old. */
const OFFSETS = [1009, 1531, 2087, 2693, 3299, 3917, 4523, 5147, 5783, 6421, 7069, 7717, 8369, 9029, 9689];

/** The words and numbers of one alteration. They come from the original file, which the altered run never sees. */
export interface Salt {
  /** Letters that stand nowhere in the file. */
  word: string;
  offset: number;
}

/** How an expected value is to be made wrong. */
export interface AlterOptions {
  salt: Salt;
  /** Whether true may become false. If not, it becomes a number. */
  mayFlip: boolean;
  /** Whether it is compared within a tolerance. */
  isRough?: boolean;
}

export function saltFor(source: string): Salt {
  const bytes = createHash('sha256').update(source).digest();
  const word = [...bytes.subarray(0, 9)].map((byte) => String.fromCharCode(97 + (byte % 26))).join('');
  return { word, offset: OFFSETS[bytes.readUInt16BE(9) % OFFSETS.length] ?? 1009 };
}

/** A number far from this one: further than any tolerance, where it is compared roughly. */
export function wrongNumber(text: string, { offset }: Salt, isRough = false): string {
  const value = Number(text.replace(/[\s_]/g, '').replace(/n$/, ''));
  const suffix = text.endsWith('n') ? 'n' : '';
  if (!(Math.abs(value) < 1e14)) return `${offset}${suffix}`;
  const grown = isRough || !Number.isInteger(value) || text.includes('.') ? value * 2 : value;
  return `${value < 0 ? grown - offset : grown + offset}${suffix}`;
}
