import { type JsonText, type Kind, kindOfJson } from './value.ts';

const KINDS = {
  Bool: ['bool'],
  Int: ['number'],
  Float: ['number'],
  String: ['string'],
  JSON_String: ['string'],
  Blob: ['string'],
  Ref: ['string'],
  JSON: ['bool', 'number', 'string', 'array', 'object'],
  JSON_Object: ['object'],
  Map: ['object'],
  List: ['array'],
  Tensor: ['array'],
  Table: ['array', 'object'],
} satisfies Record<string, Kind[]>;

export type TypeName = keyof typeof KINDS;
export const TYPE_NAMES = Object.keys(KINDS) as TypeName[];

export const KIND_WORDS: Record<Kind, string> = {
  null: 'null',
  bool: 'a boolean',
  number: 'a number',
  string: 'a string',
  array: 'a list',
  object: 'an object',
};

/** What the value is instead, if it is not of this type. The words hold nothing of the value itself. */
export function mismatch(type: TypeName, json: JsonText): string | undefined {
  const kind = kindOfJson(json);
  if (!(KINDS[type] as Kind[]).includes(kind)) return KIND_WORDS[kind];
  if (type === 'Int' && /[.eE]/.test(json)) return 'a floating-point number';
  if (type === 'Blob' && !isBase64(JSON.parse(json))) return 'a string that is not base64';
  return undefined;
}

function isBase64(text: string): boolean {
  const letters = text.replace(/\r?\n/g, '');
  return letters.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(letters);
}
