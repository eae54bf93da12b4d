import * as z from 'zod/mini';
import { text, texts } from '../../kernel/policy/values.ts';
import type { KeyPath } from '../../util/schema-issue.ts';
import { didYouMean } from '../../util/suggest.ts';
import { isRecord } from '../values.ts';
import { annotated } from './annotated.ts';
import { badJson, descriptive, parseJson, type SourceFile } from './json.ts';
import { childrenOf, type Schema, TYPES } from './schema.ts';

const isSchema = (value: unknown) => isRecord(value) || typeof value === 'boolean';
const jsonSchema = z._default(z.custom<Schema>(isSchema, 'must be a JSON Schema'), true);
const operation = z.object({ in: jsonSchema, out: jsonSchema, errors: texts });

export const interfaceSchema = annotated({
  ...descriptive,
  $schema: z.optional(z.string()),
  name: z.optional(text),
  version: z.optional(z.union([z.string(), z.number()])),
  operations: z
    .record(z.string(), annotated({ ...descriptive, ...operation.shape }))
    .check(z.refine((all) => Object.keys(all).length > 0, 'may not be empty')),
  impure: z._default(z.array(z.enum(['clock', 'random'])), () => []),
});

export type Interface = z.output<typeof interfaceSchema>;
export type Operation = z.output<typeof operation>;

export function parseInterface(source: SourceFile): Interface {
  const parsed = parseJson(source, interfaceSchema, (_, value, parent) => parent === 'properties' && isRecord(value));
  for (const [name, sides] of Object.entries(parsed.operations)) {
    for (const side of ['in', 'out'] as const) checkSchema(source, sides[side], ['operations', name, side]);
  }
  return parsed;
}

/** Every property name in the schemas. Such a name is data in a case, even if it starts with `_`. */
export function propertyNames({ operations }: Pick<Interface, 'operations'>): Set<string> {
  const names = (schema: Schema): string[] =>
    typeof schema === 'boolean'
      ? []
      : [...Object.keys(schema.properties ?? {}), ...childrenOf(schema).flatMap(([, child]) => names(child))];
  return new Set(Object.values(operations).flatMap((sides) => [...names(sides.in), ...names(sides.out)]));
}

/** The keywords that wiring and input generation read. The validator checks the rest when it compiles the schema. */
function checkSchema(source: SourceFile, schema: Schema, path: KeyPath): void {
  if (typeof schema === 'boolean') return;
  const fault = (key: string, what: string, hint?: string) =>
    badJson(source, [...path, key], `${[...path, key].join('.')} ${what}.`, hint);
  if (!isRecord(schema as unknown)) throw badJson(source, path, `${path.join('.')} must be a JSON Schema.`);
  const unknown = [schema.type ?? []].flat().find((type) => !TYPES.includes(type));
  if (unknown !== undefined) {
    throw fault('type', `must be one of: ${TYPES.join(', ')}`, didYouMean(String(unknown), TYPES));
  }
  for (const key of ['required', 'enum', 'anyOf', 'oneOf', 'allOf', 'prefixItems'] as const) {
    if (schema[key] !== undefined && !Array.isArray(schema[key])) throw fault(key, 'must be a list');
  }
  if (schema.properties !== undefined && !isRecord(schema.properties)) throw fault('properties', 'must be an object');
  for (const [steps, child] of childrenOf(schema)) checkSchema(source, child, [...path, ...steps]);
}
