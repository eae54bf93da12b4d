/** A word that a POSIX shell reads as this very text, wherever it stands in a command. */
export function shellWord(text: string): string {
  return /^[\w./@:+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Whatever could be the name or the path of a program, in a text of any language. */
export function programsIn(text: string): string[] {
  return [...new Set(text.match(/[\w./@+-]+/g))].filter((word) => !word.startsWith('-'));
}
