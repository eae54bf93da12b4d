import { isRecord, own } from '../values.ts';

export const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean', 'null'] as const;
export type SchemaType = (typeof TYPES)[number];

/** A JSON Schema, as far as Assay reads one itself. */
export type Schema = boolean | Keywords;

export interface Keywords {
  description?: unknown;
  $ref?: string;
  $defs?: Record<string, Schema>;
  definitions?: Record<string, Schema>;
  type?: SchemaType | SchemaType[];
  const?: unknown;
  enum?: unknown[];
  examples?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  additionalProperties?: Schema;
  required?: string[];
  items?: Schema | Schema[];
  prefixItems?: Schema[];
  additionalItems?: Schema;
  nullable?: boolean;
  minProperties?: number;
  maxProperties?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
}

/** The schemas directly inside one, each with the keys that lead to it. */
export function childrenOf(schema: Keywords): [steps: string[], child: Schema][] {
  const { properties, $defs, definitions, anyOf, oneOf, allOf, prefixItems, items, additionalProperties } = schema;
  const many = { properties, $defs, definitions, anyOf, oneOf, allOf, prefixItems, items: tupleOf({ items }) };
  const single = { additionalProperties, items: Array.isArray(items) ? undefined : items };
  const found: [string[], Schema][] = [];
  for (const [key, all] of Object.entries(many)) {
    for (const [name, child] of Object.entries<Schema>(all ?? {})) found.push([[key, name], child]);
  }
  for (const [key, child] of Object.entries(single)) if (child !== undefined) found.push([[key], child]);
  return found;
}

export function tupleOf({ items, prefixItems }: Keywords): Schema[] | undefined {
  return Array.isArray(items) ? items : prefixItems;
}

/** Follows a `$ref` into the same document. One that leads elsewhere says nothing. */
export function followRef(schema: Schema, root: Schema): Schema {
  if (typeof schema === 'boolean' || typeof schema.$ref !== 'string') return schema;
  const [anchor, ...steps] = schema.$ref.split('/');
  const step = (at: unknown, name: string) => (isRecord(at) ? own(at, name) : undefined);
  const target = anchor === '#' ? steps.reduce(step, root) : undefined;
  return isRecord(target) ? target : true;
}

/** The values that a schema lists, if it allows only those. */
export function choicesOf(schema: Keywords): unknown[] | undefined {
  return 'const' in schema ? [schema.const] : schema.enum;
}

/** One schema that allows all that every part does, and maybe more. */
export function merge(parts: Schema[], root: Schema): Keywords {
  const all = parts.map((part) => followRef(part, root)).filter((part) => typeof part !== 'boolean');
  const properties = Object.assign({}, ...all.map((part) => part.properties));
  const required = all.flatMap((part) => part.required ?? []);
  return { ...Object.assign({}, ...all), ...(all.some((part) => part.properties) && { properties }), required };
}
