import { choicesOf, type Keywords, type Schema, type SchemaType, tupleOf } from '../formats/schema.ts';

const MOST_LISTED = 1000;

/** A keyword of the consumer's that was not proved. `aim` is the part of the producer's schema that may break it. */
export interface Gap {
  keyword: string;
  aim: Schema;
}

/** A few values that include all of one type that a schema allows, if there are only a few. */
export function valuesOf(schema: Keywords, type: SchemaType): unknown[] | undefined {
  const choices = choicesOf(schema);
  // All of them are tried with the first type.
  if (choices) return type === [schema.type ?? 'object'].flat()[0] ? choices : [];
  if (type === 'null' || type === 'boolean') return type === 'null' ? [null] : [false, true];
  const [low, high] = [boundOf(schema, -1).at, boundOf(schema, 1).at];
  const isShort = type === 'integer' && high - low < MOST_LISTED;
  return isShort ? Array.from({ length: high - low + 1 }, (_, index) => low + index) : undefined;
}

/** `side` is 1 for the upper bound and -1 for the lower. An open bound is not itself allowed. */
function boundOf(schema: Keywords, side: 1 | -1): { at: number; isOpen: boolean } {
  const bounds = side > 0 ? [schema.maximum, schema.exclusiveMaximum] : [schema.minimum, schema.exclusiveMinimum];
  const [closed = Infinity, open = Infinity] = bounds.map((bound) => (bound === undefined ? bound : bound * side));
  if (schema.type === 'integer')
    return { at: side * Math.min(Math.floor(closed), Math.ceil(open) - 1) + 0, isOpen: false };
  return { at: side * Math.min(closed, open), isOpen: open <= closed };
}

export function numberGaps(given: Keywords, wanted: Keywords): Gap[] {
  const gaps = ([1, -1] as const).flatMap((side): Gap[] => {
    const [mine, theirs] = [boundOf(given, side), boundOf({ ...wanted, type: 'number' }, side)];
    const isWithin = side * mine.at < side * theirs.at || (mine.at === theirs.at && (mine.isOpen || !theirs.isOpen));
    if (isWithin || !Number.isFinite(theirs.at)) return [];
    const examples = [theirs.at, theirs.at + side, mine.at, (mine.at + theirs.at) / 2].filter(Number.isFinite);
    const beyond = side > 0 ? { minimum: theirs.at } : { maximum: theirs.at };
    const keyword = side > 0 ? 'maximum' : 'minimum';
    return [{ enum: examples }, { ...given, ...beyond }, given].map((aim) => ({ keyword, aim }));
  });
  const step = given.multipleOf ?? (given.type === 'integer' ? 1 : Number.NaN);
  const isMultiple = !wanted.multipleOf || Number.isInteger(step / wanted.multipleOf);
  return isMultiple ? gaps : [...gaps, { keyword: 'multipleOf', aim: given }];
}

const COUNTS = {
  string: ['minLength', 'maxLength'],
  array: ['minItems', 'maxItems'],
  object: ['minProperties', 'maxProperties'],
} as const;

/** For the length of a string or a list, and the number of an object's fields. */
export function countGaps(given: Keywords, wanted: Keywords, type: SchemaType): Gap[] {
  if (type !== 'string' && type !== 'array' && type !== 'object') return [];
  const [least, most] = COUNTS[type];
  const [min = 0, max = Infinity] = [wanted[least], wanted[most]];
  const [low, high] = impliedCount(given, type);
  const longer = max < 100 * MOST_LISTED ? { ...given, [least]: Math.max(max + 1, given[least] ?? 0) } : given;
  return [
    ...(Math.max(low, given[least] ?? 0) < min
      ? [{ keyword: least, aim: { ...given, [most]: Math.min(min - 1, given[most] ?? min) } }]
      : []),
    ...(Math.min(high, given[most] ?? Infinity) > max ? [{ keyword: most, aim: longer }] : []),
  ];
}

function impliedCount(schema: Keywords, type: SchemaType): [least: number, most: number] {
  const rest = Array.isArray(schema.items) ? schema.additionalItems : schema.items;
  if (type !== 'object') return [0, type === 'array' && rest === false ? (tupleOf(schema)?.length ?? 0) : Infinity];
  const names = new Set([...Object.keys(schema.properties ?? {}), ...(schema.required ?? [])]);
  const isClosed = schema.additionalProperties === false && !schema.patternProperties;
  return [new Set(schema.required).size, isClosed ? names.size : Infinity];
}
