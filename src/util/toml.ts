import { parse, TomlError } from 'smol-toml';
import type * as z from 'zod/mini';
import { AssayError, type SourceLocation } from './errors.ts';
import { decodeText } from './files.ts';
import { escapeRegExp } from './redact.ts';
import { describeIssue, type KeyPath } from './schema-issue.ts';

const MAX_BYTES = 16 * 2 ** 20;
/** Causes that the quoted line does not show at a glance. */
const HARD_TO_SEE: [sign: RegExp, hint: string][] = [
  [/\r/, 'Its lines end in CR alone. Save it with LF or CRLF.'],
  [/[“”‘’]/, 'Replace the curly quotes with straight ones.'],
  [/(?! )\p{Zs}|\p{Cf}/u, 'This line holds a no-break space or an invisible character. Type it again.'],
];

/** Reads a TOML file that a person wrote. A fault names the file, the line and the likely fix. */
export function parseToml<S extends z.ZodMiniType>(bytes: Uint8Array, file: string, schema: S): z.output<S> {
  if (bytes.length > MAX_BYTES) throw new AssayError('too-large', `${file} is larger than 16 MB.`);
  const text = decodeText(bytes, file).replaceAll('\r\n', '\n');
  const result = schema.safeParse(parseSyntax(text, file), { reportInput: true });
  if (result.success) return result.data;
  const { path, message, hint } = describeIssue(schema, result.error.issues);
  throw new AssayError('bad-file', `${file}: ${message}`, { hint, at: locateKey(text, file, path) });
}

function parseSyntax(text: string, file: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    const at = { file, line: error.line, column: error.column, text: text.split('\n')[error.line - 1] };
    const [, hint] = HARD_TO_SEE.find(([sign]) => sign.test(at.text ?? '')) ?? [];
    throw new AssayError('bad-file', `${file} is not valid TOML: ${cause}.`, { at, hint });
  }
}

/** The parser keeps no positions, so this follows the path down the lines: each key is sought below the one before. */
export function locateKey(text: string, file: string, path: KeyPath): SourceLocation {
  const lines = text.split('\n');
  let found: SourceLocation = { file };
  let from = 0;
  path.forEach((key, depth) => {
    if (typeof key !== 'string') return;
    const name = `["']?${escapeRegExp(key)}["']?`;
    const pattern = new RegExp(`^\\s*(\\[+\\s*([^\\]=]*\\.)?${name}\\s*[\\].]|${name}\\s*[=.])`);
    const matches = lines.flatMap((line, index) => (index >= from && pattern.test(line) ? [index] : []));
    const nth = path[depth + 1];
    const isTableArray = typeof nth === 'number' && lines[matches[0] ?? -1]?.trimStart().startsWith('[[');
    const index = matches[isTableArray ? nth : 0];
    if (index === undefined) return;
    from = index;
    found = { file, line: index + 1, column: (lines[index]?.indexOf(key) ?? 0) + 1, text: lines[index] };
  });
  return found;
}
