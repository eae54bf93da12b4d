import { followRef, type Keywords, type Schema, type SchemaType, TYPES, tupleOf } from '../formats/schema.ts';
import { Schemas } from '../run/validate.ts';
import { own } from '../values.ts';

/** A schema, with the document that its references lead into. */
export interface Part {
  schema: Schema;
  root: Schema;
}

/** Says how a value breaks a part's schema, if it does. */
export function validatorOf({ schema, root }: Part): (value: unknown) => string | undefined {
  const { $id: _, ...document } = root as Keywords & { $id?: string };
  const whole = JSON.stringify({ $defs: { root: document }, allOf: [schema] });
  const standalone = schema === root ? root : JSON.parse(whole.replaceAll('"$ref":"#', '"$ref":"#/$defs/root'));
  const schemas = new Schemas({ operations: { part: { in: standalone, out: true, errors: [] } } });
  return (value) =>
    schemas
      .complaint('part', 'in', value)
      ?.replace(/^in\.(\S+)/, '"$1"')
      .replace(/^in /, 'the value ');
}

export function typesOf({ type, nullable }: Keywords): readonly SchemaType[] {
  return type ? [type, nullable ? ('null' as const) : []].flat(2) : TYPES;
}

/** What an object's field may hold. An object that lists its fields is taken to have no others, unless it says so. */
export function fieldOf(schema: Keywords, name: string): Schema {
  const { properties, patternProperties, additionalProperties, required } = schema;
  const others = additionalProperties ?? (!properties || Boolean(required?.includes(name)));
  return own(properties, name) ?? (patternProperties ? true : others);
}

export function itemOf(schema: Keywords, index: number): Schema {
  const rest = Array.isArray(schema.items) ? schema.additionalItems : schema.items;
  return index >= (schema.maxItems ?? Infinity) ? false : (tupleOf(schema)?.[index] ?? rest ?? true);
}

/** What a path leads to: false where nothing can be there, and a keyword's name where that hides the answer. */
export function partAt(root: Schema, steps: string[]): { schema: Schema; isRequired: boolean } | string {
  let found = { schema: root, isRequired: true };
  for (const step of steps) {
    const schema = followRef(found.schema, root);
    if (typeof schema === 'boolean') return { schema, isRequired: false };
    const keyword = (['anyOf', 'oneOf', 'allOf', '$ref'] as const).find((key) => key in schema);
    if (keyword) return keyword;
    found = stepInto(schema, step);
  }
  return found;
}

function stepInto(schema: Keywords, step: string): { schema: Schema; isRequired: boolean } {
  const types = typesOf(schema);
  if (types.includes('array') && /^\d+$/.test(step)) return { schema: itemOf(schema, Number(step)), isRequired: true };
  if (types.includes('object')) return { schema: fieldOf(schema, step), isRequired: !!schema.required?.includes(step) };
  if (step !== 'length' || !types.some((type) => type === 'array' || type === 'string'))
    return { schema: false, isRequired: false };
  const range = { minimum: schema.minItems ?? schema.minLength ?? 0, maximum: schema.maxItems ?? schema.maxLength };
  return { schema: { type: 'integer', ...range }, isRequired: true };
}
