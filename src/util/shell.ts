/** A word that a POSIX shell reads as this very text, wherever it stands in a command. */
export function shellWord(text: string): string {
  return /^[\w./@:+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

// What follows reads loosely, for whoever must miss nothing that a text could run. It looks inside quotes, as in
// sh -c "a && b", and takes what no grammar of the shell would, such as a Makefile. languages/shell.ts reads exactly.

/** The words of each command, without their quotes. */
export function commandsIn(text: string): string[][] {
  const commands = text
    .replaceAll('\\\n', ' ')
    .replace(/^[ \t]*#.*/gm, '')
    .split(/[\n;&|()`]+/);
  return commands.map((command) => command.split(/[\s'"]+/).filter(Boolean));
}

/** Whatever could be the name or the path of a program. */
export function programsIn(text: string): string[] {
  return [...new Set(text.match(/[\w./@+-]+/g))].filter((word) => !word.startsWith('-'));
}
