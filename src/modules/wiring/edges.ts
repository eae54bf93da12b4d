import { isDeepStrictEqual } from 'node:util';
import { didYouMean } from '../../util/suggest.ts';
import type { Interface, Operation } from '../formats/interface.ts';
import {
  choicesOf,
  followRef,
  type Keywords,
  type Schema,
  type SchemaType,
  TYPES,
  tupleOf,
} from '../formats/schema.ts';
import type { WiredEdge } from '../formats/wiring.ts';
import { splitTarget, WIRING_FILE } from '../names.ts';
import { type ModuleReason, moduleReason } from '../reason.ts';
import { isRecord, own, show, stepsOf } from '../values.ts';

/** Each node's interface, or undefined where its files could not be read. */
export type Interfaces = ReadonlyMap<string, Interface | undefined>;

export function edgeFaults(edge: WiredEdge, interfaces: Interfaces): ModuleReason[] {
  const at = { file: WIRING_FILE, line: edge.line };
  const fault = (code: string, what: string, hint?: string) =>
    moduleReason(code, `${WIRING_FILE}: the edge from ${edge.from} to ${edge.to} ${what}.`, { at, hint });
  const faults: ModuleReason[] = [];
  const [from, to] = [edge.from, edge.to].map((end): Operation | undefined => {
    const { name, op } = splitTarget(end);
    const operations = interfaces.get(name)?.operations;
    if (!interfaces.has(name)) {
      faults.push(fault('missing-module', `names no node "${name}"`, didYouMean(name, [...interfaces.keys()])));
    } else if (operations && op !== undefined && !own(operations, op)) {
      const known = Object.keys(operations);
      const hint = didYouMean(op, known) ?? `It has: ${known.join(', ')}.`;
      faults.push(fault('missing-operation', `names "${op}", which is no operation of ${name}`, hint));
    }
    return op === undefined ? undefined : own(operations, op);
  });
  const why = from && to && whyNot(edge, from, to);
  return why ? [fault('edge-misfit', `cannot fit: ${why}`)] : faults;
}

function whyNot({ take = '', into = '' }: WiredEdge, from: Operation, to: Operation): string | undefined {
  const descend = (root: Part['root'], path: string) =>
    stepsOf(path).reduce<Part | undefined>((part, step) => part && partAt(part, step), { schema: root, root });
  const [given, wanted] = [descend(from.out, take), descend(to.in, into)];
  if (!given) return `the output has no "${take}" to take`;
  if (!wanted) return `the input has no "${into}" to put it into`;
  return misfit(given, wanted);
}

const MAX_DEPTH = 12;

/** A schema, with the document that its references lead into. */
interface Part {
  schema: Schema;
  root: Schema;
}

/** The part of a schema that describes one field or item, or undefined where it declares no such thing. */
function partAt({ schema: given, root }: Part, step: string): Part | undefined {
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
function misfit(from: Part, to: Part, place = 'the value', depth = 0): string | undefined {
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
