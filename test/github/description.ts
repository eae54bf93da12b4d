// GitHub's own OpenAPI description: it routes the stand-in's requests, and checks them and the replies.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { ROOT } from '../support/rig.ts';

const FILE = 'test/tools/github/node_modules/@octokit/openapi/generated/api.github.com.json';
const description = JSON.parse(readFileSync(join(ROOT, FILE), 'utf8'));
const options = { strict: false, validateSchema: false, validateFormats: false, inlineRefs: false };
const bodies = new Ajv({ ...options, code: { optimize: false } });
const parameters = new Ajv({ ...options, coerceTypes: true });
const validators = new Map();

const follow = (node) =>
  node?.$ref
    ? follow(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((at, key) => at[key], description),
      )
    : node;

/** OpenAPI 3.0 as JSON Schema. Each schema that it refers to is given to Ajv once. */
const known = new Set();
function convert(schema) {
  if (Array.isArray(schema)) return schema.map(convert);
  if (schema === null || typeof schema !== 'object') return schema;
  if (schema.$ref) {
    const $ref = `urn:github:${schema.$ref.split('/').at(-1)}`;
    if (!known.has($ref)) known.add($ref) && bodies.addSchema(convert(follow(schema)), $ref);
    return { $ref };
  }
  const { nullable, example: _one, examples: _many, ...rest } = schema;
  const converted = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, convert(value)]));
  return nullable === true ? { anyOf: [{ type: 'null' }, converted] } : converted;
}

function faultsIn(what, schema, value) {
  if (!validators.has(schema)) validators.set(schema, bodies.compile(convert(schema)));
  const validate = validators.get(schema);
  return validate(value) ? [] : [`${what}: ${bodies.errorsText(validate.errors)}`];
}

const operations = Object.entries(description.paths)
  .filter(([path]) => path.startsWith('/repos/'))
  .flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method })));

/** The operation that a request is for, with its path's parameters. */
export function route(method, pathname) {
  const parts = pathname.split('/').map(decodeURIComponent);
  for (const operation of operations) {
    const pattern = operation.path.split('/');
    const fits = pattern.length === parts.length && pattern.every((part, at) => part[0] === '{' || part === parts[at]);
    if (!fits || operation.method !== method.toLowerCase()) continue;
    const named = pattern.flatMap((part, at) => (part[0] === '{' ? [[part.slice(1, -1), parts[at]]] : []));
    return { operation, path: Object.fromEntries(named) };
  }
  return undefined;
}

/** Stricter than GitHub, which ignores a name that it does not know. */
export function requestFaults(operation, values, body) {
  const declared = operation.parameters.map(follow);
  const schema = operation.requestBody?.content['application/json'].schema;
  const fits = (name) => {
    const parameter = declared.find((one) => one.name === name);
    return parameter && parameters.validate(follow(parameter.schema), values[name]);
  };
  const strange = [
    ...Object.keys(values).filter((name) => !fits(name)),
    ...Object.keys(body ?? {}).filter((name) => !schema?.properties[name]),
  ];
  return [
    ...strange.map((name) => `${operation.operationId} does not take that "${name}"`),
    ...(schema ? faultsIn(`the request for ${operation.operationId}`, schema, body) : []),
  ];
}

const schemaOf = (operation, status) => follow(operation.responses[status])?.content?.['application/json']?.schema;

export function replyFaults(operation, status, body) {
  const schema = schemaOf(operation, status);
  const what = `the reply ${status} to ${operation.operationId}`;
  return schema ? faultsIn(what, schema, body) : [`${what} is not in the description`];
}

/** Adds every field that the description requires of this reply and the stand-in does not care about. */
export function complete(operation, status, body) {
  return fill(schemaOf(operation, status) ?? {}, body);
}

function fill(reference, given) {
  const schema = follow(reference);
  if (given === null || (given === undefined && schema.nullable)) return null;
  if (schema.type === 'array') return (given ?? []).map((item) => fill(schema.items, item));
  if (!schema.properties)
    return given ?? schema.enum?.[0] ?? { string: '', integer: 1, number: 1, boolean: false, object: {} }[schema.type];
  const names = new Set([...(schema.required ?? []), ...Object.keys(given ?? {})]);
  const unknown = [...names].find((name) => !schema.properties[name]);
  if (unknown) throw new Error(`The description has no field "${unknown}" in ${schema.title}.`);
  return Object.fromEntries([...names].map((name) => [name, fill(schema.properties[name], given?.[name])]));
}
