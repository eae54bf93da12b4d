import { randomUUID } from 'node:crypto';
import type { Digest } from '../kernel/digest.ts';
import { parseJson } from '../util/json.ts';
import { endOfString, LONG_INTEGER, outsideStrings } from '../util/json-text.ts';
import { LIMITS, megabytes } from './limits.ts';

/** A value as JSON text, which is how it is kept and passed on, so that large integers and `1.0` stay as they are. */
export type JsonText = string & { readonly __brand: 'JsonText' };

/** A value as an expression sees it. An integer is a bigint only where a number could not hold it. */
export type Value = null | boolean | number | bigint | string | Value[] | { [key: string]: Value };
/** A value in a run. */
export interface RunValue {
  json: JsonText;
  /** It is a secret, or was computed from one. */
  secret: boolean;
  /** Filled in when first needed. */
  digest?: Digest;
}

export type Kind = 'null' | 'bool' | 'number' | 'string' | 'array' | 'object';

export const NULL = 'null' as JsonText;

/** Starts a string that stands for a large integer on its way through JSON.parse or JSON.stringify. */
export const BIG_INTEGER_TAG = `int-${randomUUID()}:`;
const TAGGED_INTEGER = new RegExp(`"${BIG_INTEGER_TAG}(-?\\d+)"`, 'g');

export function toJson(value: unknown): JsonText {
  const text = JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? BIG_INTEGER_TAG + part : part));
  return (text ?? NULL).replace(TAGGED_INTEGER, '$1') as JsonText;
}

export function fromJson(json: JsonText): Value {
  const tagged = tagBigIntegers(json);
  if (tagged.length === json.length) return JSON.parse(json);
  return JSON.parse(tagged, (_, part) =>
    typeof part === 'string' && part.startsWith(BIG_INTEGER_TAG) ? BigInt(part.slice(BIG_INTEGER_TAG.length)) : part,
  );
}

export function tagBigIntegers(json: JsonText): string {
  let tagged = '';
  let from = 0;
  outsideStrings(json, LONG_INTEGER, (digits, at) => {
    if (Number.isSafeInteger(Number(digits))) return;
    tagged += `${json.slice(from, at)}"${BIG_INTEGER_TAG}${digits}"`;
    from = at + digits.length;
  });
  return tagged + json.slice(from);
}

export function kindOfJson(json: JsonText): Kind {
  const kinds: Record<string, Kind> = { n: 'null', t: 'bool', f: 'bool', '"': 'string', '[': 'array', '{': 'object' };
  return kinds[json.charAt(0)] ?? 'number';
}

/** A string as itself, and anything else as its JSON. */
export function plainText(json: JsonText): string {
  return kindOfJson(json) === 'string' ? JSON.parse(json) : json;
}

/** The elements of a list, each with its own text. It stops early once it has more than `most`. */
export function elementsOf(list: JsonText, most = Infinity): JsonText[] {
  const elements: JsonText[] = [];
  let depth = 0;
  let from = 1;
  outsideStrings(list, /["[\]{},]/g, (mark, at) => {
    if (mark !== ',') depth += '[{'.includes(mark) ? 1 : -1;
    if (depth !== (mark === ',' ? 1 : 0)) return false;
    const element = list.slice(from, at).trim();
    if (element) elements.push(element as JsonText);
    from = at + 1;
    return elements.length > most;
  });
  return elements;
}

/** The keys and values of an object that is `compact`. */
export function membersOf(object: JsonText): [string, JsonText][] {
  return elementsOf(object).map((member) => {
    const end = endOfString(member, 0) ?? 0;
    return [JSON.parse(member.slice(0, end)), member.slice(end + 1) as JsonText];
  });
}

/** The same text however it was laid out and escaped. Numbers keep their digits. */
export function compact(json: JsonText): JsonText {
  const parts: string[] = [];
  for (let from = 0; from < json.length; ) {
    const quote = json.indexOf('"', from);
    const [start, end = json.length] = quote < 0 ? [json.length] : [quote, endOfString(json, quote)];
    const string = json.slice(start, end);
    parts.push(
      json.slice(from, start).replace(/\s+/g, ''),
      string.includes('\\') ? toJson(JSON.parse(string)) : string,
    );
    from = end;
  }
  return parts.join('') as JsonText;
}

export function listOf(elements: readonly JsonText[]): JsonText {
  return `[${elements.join(',')}]` as JsonText;
}

export const TOO_LARGE = `The result is larger than ${megabytes(LIMITS.valueBytes)}.`;

/** Why text from a guest cannot be a value, if it cannot. */
export function faultInJson(text: string): string | undefined {
  if (Buffer.byteLength(text) > LIMITS.valueBytes) return TOO_LARGE;
  let depth = 0;
  outsideStrings(text, /["[\]{}]/g, (mark) => {
    depth += '[{'.includes(mark) ? 1 : -1;
    return depth > LIMITS.nesting;
  });
  if (depth > LIMITS.nesting) return `The result is nested more than ${LIMITS.nesting} deep.`;
  return parseJson(text) === undefined ? 'The result is not JSON.' : undefined;
}

export function preview(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width).replace(/[\ud800-\udbff]$/, '')}…` : text;
}
