// Reads JSON as text, where parsing it would round a large integer.

export const LONG_INTEGER = /"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

/** The place of the first integer that would come out of JSON.parse and JSON.stringify as another. */
export function roundedInteger(json: string): { at: number } | undefined {
  let found: { at: number } | undefined;
  outsideStrings(json, LONG_INTEGER, (digits, at) => {
    if (String(Number(digits)) !== digits) found = { at };
    return found;
  });
  return found;
}

/** Visits each match until `visit` returns true. The pattern must match `"` too, so that strings can be stepped over. */
export function outsideStrings(json: string, pattern: RegExp, visit: (match: string, at: number) => unknown): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(json); match; match = pattern.exec(json)) {
    if (match[0] === '"') pattern.lastIndex = endOfString(json, match.index) ?? json.length;
    else if (visit(match[0], match.index)) return;
  }
}

/** The offset after the quote that closes the string at `start`. */
export function endOfString(text: string, start: number): number | undefined {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text[at - 1 - escapes] === '\\') escapes++;
    if (escapes % 2 === 0) return at + 1;
  }
  return undefined;
}
