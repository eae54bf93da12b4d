// This file imports nothing, so that a web page can use it.

/** Text from a user, an agent or a file must pass through this, or it could move the cursor or reorder the line. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`);
}
