import { parse, type ValueNode } from '@humanwhocodes/momoa';
import * as z from 'zod/mini';
import { AssayError, messageOf, type SourceLocation } from '../../util/errors.ts';
import { decodeText } from '../../util/files.ts';
import { roundedInteger } from '../../util/json-text.ts';
import { describeIssue, type KeyPath } from '../../util/schema-issue.ts';
import { isRecord, WOULD_ROUND } from '../values.ts';

const MAX_DEPTH = 100;

/** A file's bytes, and the name by which its author knows it. */
export interface SourceFile {
  file: string;
  bytes: Uint8Array;
}

/** Whether a key that starts with `_` is data. `parent` is the key that its object lies under. */
export type IsData = (key: string, value: unknown, parent: string) => boolean;

/** Keys that describe and decide nothing, so any table may have them. */
export const descriptive = { summary: z.optional(z.string()), description: z.optional(z.string()) };

/** Reads a JSON file that a person wrote, less its comments. A fault names the file, the line and the cause. */
export function parseJson<S extends z.ZodMiniType>(source: SourceFile, schema: S, isData?: IsData): z.output<S> {
  const uncomment = (value: unknown, parent: string, depth: number): unknown => {
    if (depth > MAX_DEPTH) throw badJson(source, [], `it nests more than ${MAX_DEPTH} deep.`);
    if (Array.isArray(value)) return value.map((item) => uncomment(item, '', depth + 1));
    if (!isRecord(value)) return value;
    const kept = Object.entries(value).filter(([key, item]) => !key.startsWith('_') || isData?.(key, item, parent));
    return Object.fromEntries(kept.map(([key, item]) => [key, uncomment(item, key, depth + 1)]));
  };
  const result = schema.safeParse(uncomment(parseSyntax(source), '', 0), { reportInput: true });
  if (result.success) return result.data;
  const { path, message, hint } = describeIssue(schema, result.error.issues);
  throw badJson(source, path, message.replace(/must be a table\.$/, 'must be an object.'), hint);
}

/** For a file whose numbers are compared. In a schema, a bound such as 2^63 does no harm rounded. */
export function requireExactIntegers({ file, bytes }: SourceFile): void {
  const text = decodeText(bytes, file);
  const offset = roundedInteger(text)?.at;
  if (offset === undefined) return;
  const line = text.slice(0, offset).split('\n').length;
  const at = { file, line, column: offset - text.lastIndexOf('\n', offset), text: text.split('\n')[line - 1] };
  throw new AssayError('bad-file', `${file}: this integer ${WOULD_ROUND}.`, { at });
}

export function badJson(source: SourceFile, path: KeyPath, message: string, hint?: string): AssayError {
  return new AssayError('bad-file', `${source.file}: ${message}`, { hint, at: locate(source, path) });
}

function parseSyntax({ file, bytes }: SourceFile): unknown {
  const text = decodeText(bytes, file);
  try {
    return JSON.parse(text);
  } catch (error) {
    const { line = 1, column = 1, message } = syntaxFault(text) ?? { message: messageOf(error) };
    const at = { file, line, column, text: text.split('\n')[line - 1] };
    const cause = message.replace(/\.? \(\d+:\d+\)$/, '');
    throw new AssayError('bad-file', `${file} is not valid JSON: ${cause}.`, { at, hint: syntaxHint(text) });
  }
}

/** Node 20's own parser often gives no position. */
function syntaxFault(text: string): { line?: number; column?: number; message: string } | undefined {
  try {
    parse(text);
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

function syntaxHint(text: string): string | undefined {
  if (/^\s*\/[/*]/m.test(text)) return 'JSON has no comments. Here a key that starts with _ is one.';
  if (/,\s*[\]}]/.test(text)) return 'JSON allows no comma before a closing bracket.';
  return /[“”]/.test(text) ? 'Replace the curly quotes with straight ones.' : undefined;
}

function locate({ file, bytes }: SourceFile, path: KeyPath): SourceLocation {
  const text = decodeText(bytes, file);
  if (path.length === 0) return { file, line: 1 };
  const { line, column } = startOf(parse(text).body, path);
  return { file, line, column, text: text.split('\n')[line - 1] };
}

/** For a file that is valid JSON: the line of the value at a path. */
export function linesIn({ file, bytes }: SourceFile): (path: KeyPath) => number {
  const { body } = parse(decodeText(bytes, file));
  return (path) => startOf(body, path).line;
}

function startOf(root: ValueNode, path: KeyPath): { line: number; column: number } {
  let [node, start] = [root, root.loc.start];
  for (const key of path) {
    const child = childOf(node, key);
    if (!child) break;
    [node, start] = [child.value, child.loc.start];
  }
  return start;
}

function childOf(node: ValueNode, key: PropertyKey): (Pick<ValueNode, 'loc'> & { value: ValueNode }) | undefined {
  if (node.type === 'Array') return node.elements[Number(key)];
  if (node.type !== 'Object') return undefined;
  return node.members.findLast(({ name }) => name.type === 'String' && name.value === key);
}
