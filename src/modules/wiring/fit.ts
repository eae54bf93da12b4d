import { isDeepStrictEqual } from 'node:util';
import {
  choicesOf,
  followRef,
  type Keywords,
  type Schema,
  type SchemaType,
  TYPES,
  tupleOf,
} from '../formats/schema.ts';
import { isRecord, own, show } from '../values.ts';

const MAX_DEPTH = 12;

/** A schema, with the document that its references lead into. */
export interface Part {
  schema: Schema;
  root: Schema;
}

/** The part of a schema that describes one field or item, or undefined where it declares no such thing. */
export function partAt({ schema: given, root }: Part, step: string): Part | undefined {
  const schema = followRef(given, root);
  const anything = { schema: true, root };
  if (typeof schema === 'boolean' || isCompound(schema)) return anything;
  const types = typesOf(schema);
  if (types.includes('array') && /^\d+$/.test(step)) {
    return { schema: tupleOf(schema)?.[Number(step)] ?? itemsOf(schema), root };
  }
  if (step === 'length' && !types.includes('object') && (types.includes('array') || types.includes('string'))) {
    return { schema: { type: 'integer' }, root };
  }
  if (!types.includes('object')) return undefined;
  const declared = own(schema.properties, step);
  if (declared !== undefined) return { schema: declared, root };
  if (schema.patternProperties || schema.required?.includes(step)) return anything;
  // An object that lists its fields is taken to have no others, unless it says so.
  const rest = schema.additionalProperties ?? !schema.properties;
  return rest ? { schema: rest, root } : undefined;
}

/** Why what `from` describes cannot be what `to` wants. Undefined where it may fit, or where that cannot be told. */
export function misfit(from: Part, to: Part, place = 'the value', depth = 0): string | undefined {
  const [given, wanted] = [followRef(from.schema, from.root), followRef(to.schema, to.root)];
  if (wanted === false) return `${place} is not accepted`;
  if (typeof given === 'boolean' || wanted === true || depth > MAX_DEPTH) return undefined;
  const compare = (a: Schema, b: Schema, where = place) =>
    misfit({ schema: a, root: from.root }, { schema: b, root: to.root }, where, depth + 1);
  const unlessOneFits = (faults: (string | undefined)[]) => (faults.includes(undefined) ? undefined : faults[0]);

  const [mayBe, mayTake] = [given.anyOf ?? given.oneOf, wanted.anyOf ?? wanted.oneOf];
  if (mayBe) return unlessOneFits(mayBe.map((one) => compare(one, wanted)));
  if (mayTake) return unlessOneFits(mayTake.map((one) => compare(given, one)));
  const shared = typesOf(given).filter((type) => typesOf(wanted).some((other) => overlap(type, other)));
  if (shared.length === 0) {
    return `${place} is ${typesOf(given).join(' or ')}, where ${typesOf(wanted).join(' or ')} is needed`;
  }
  const [values, allowed] = [choicesOf(given), choicesOf(wanted)];
  if (values && allowed && !values.some((value) => allowed.some((other) => isDeepStrictEqual(value, other)))) {
    return `${place} is one of ${show(values)}, where one of ${show(allowed)} is needed`;
  }
  const fieldFault = (name: string) => {
    const field = partAt(from, name)?.schema;
    const where = place === 'the value' ? `"${name}"` : `${place.slice(0, -1)}.${name}"`;
    if (field === undefined) return wanted.required?.includes(name) ? `${where} is needed and not given` : undefined;
    if (!wanted.required?.includes(name) && !given.required?.includes(name)) return undefined;
    const open = wanted.patternProperties ? true : (wanted.additionalProperties ?? true);
    return compare(field, own(wanted.properties, name) ?? open, where);
  };
  const faultAs = (type: SchemaType) => {
    if (type === 'object') return [...(wanted.required ?? []), ...(given.required ?? [])].map(fieldFault).find(Boolean);
    const items = place === 'the value' ? '"[]"' : `${place.slice(0, -1)}[]"`;
    const itemFault = type === 'array' ? compare(itemsOf(given), itemsOf(wanted), items) : undefined;
    return itemFault ?? (rangesMeet(given, wanted, type) ? undefined : `${place} is outside the range that is needed`);
  };
  return unlessOneFits(shared.map(faultAs));
}

function rangesMeet(a: Keywords, b: Keywords, type: SchemaType): boolean {
  const range = (schema: Keywords): [number | undefined, number | undefined] => {
    if (type === 'string') return [schema.minLength, schema.maxLength];
    if (type === 'array') return [schema.minItems, schema.maxItems];
    return overlap(type, 'number') ? [schema.minimum, schema.maximum] : [undefined, undefined];
  };
  const [[lowA = -Infinity, highA = Infinity], [lowB = -Infinity, highB = Infinity]] = [range(a), range(b)];
  return lowA <= highB && lowB <= highA;
}

function typesOf(schema: Keywords): readonly SchemaType[] {
  if (schema.type) return [schema.type].flat();
  return choicesOf(schema)?.map(typeOf) ?? TYPES;
}

function typeOf(value: unknown): SchemaType {
  if (value === null) return 'null';
  if (typeof value === 'object') return isRecord(value) ? 'object' : 'array';
  return typeof value as SchemaType;
}

function overlap(a: SchemaType, b: SchemaType): boolean {
  return a === b || [a, b].every((type) => type === 'integer' || type === 'number');
}

function itemsOf(schema: Keywords): Schema {
  return Array.isArray(schema.items) || schema.prefixItems ? true : (schema.items ?? true);
}

function isCompound({ anyOf, oneOf, allOf, $ref }: Keywords): boolean {
  return Boolean(anyOf ?? oneOf ?? allOf ?? $ref);
}
