import { AssayError } from '../util/errors.ts';

/** A label becomes part of the name of a queue. */
export function requireLabel(label: string): string {
  if (/^[\w-]{1,64}$/.test(label)) return label;
  throw new AssayError('bad-label', `"${label}" cannot be a label.`, {
    hint: 'Use up to 64 letters, digits, dashes and underscores.',
  });
}
