import { printable } from './printable.ts';

export { printable };

const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
} as const;

export type Style = Record<keyof typeof CODES, (text: string) => string>;

function styleFor(stream: NodeJS.WriteStream): Style {
  const coloured = () => stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const entries = Object.entries(CODES).map(([name, [on, off]]) => [
    name,
    (text: string) => (coloured() ? `\x1b[${on}m${text}\x1b[${off}m` : text),
  ]);
  return Object.fromEntries(entries);
}

/** For what goes to standard output, and to standard error. */
export const style = styleFor(process.stdout);
export const errorStyle = styleFor(process.stderr);

/** Untrusted text on one line of at most `width` characters. */
export function oneLine(text: string, width = 100): string {
  const shown = printable(text.slice(0, width * 8));
  const characters = [...shown.replace(/\s+/g, ' ').trim()];
  return characters.length > width ? `${characters.slice(0, Math.max(0, width - 1)).join('')}…` : characters.join('');
}

export function indent(text: string, spaces = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}
