import { posix } from 'node:path';

/** A word that a POSIX shell reads as this very text, wherever it stands in a command. */
export function shellWord(text: string): string {
  return /^[\w./@:+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Whatever could be the name or the path of a program, in a text of any language. */
export function programsIn(text: string): string[] {
  return [...new Set(text.match(/[\w./@+-]+/g))].filter((word) => !word.startsWith('-'));
}

/** A command that runs in this folder, which is from the root. */
export function inFolder(folder: string, command: string): string {
  if (folder === '.') return command;
  // After `a || b` or `a; b`, the rest would run whether or not the folder was entered.
  return `cd ${shellWord(folder)} && ${/[;\n]|\|\|/.test(command) ? `(${command})` : command}`;
}

/** The folder that such a command runs in. */
export function folderOf(command = ''): string {
  const [, ...forms] = /^\s*\(?cd +(?:([\w./@:+-]+)|'([^']+)'|"([^"$]+)") *(?:&&|;)/.exec(command) ?? [];
  return posix.join(forms.join(''), '.');
}
