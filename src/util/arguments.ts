// The library's callers may have no compiler, so what they pass is checked as a command line is.
import { statSync } from 'node:fs';
import * as z from 'zod/mini';
import { AssayError } from './errors.ts';
import { describeIssue } from './schema-issue.ts';

export const signal = z.custom<AbortSignal>((value) => value instanceof AbortSignal, 'must be an AbortSignal');
export const folder = z.custom<string>(
  (path) => typeof path === 'string' && statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  'must name a folder that exists',
);

/** The description goes into the JSON Schema, for a model, an editor and the tables of the docs. */
export function described<S extends z.ZodMiniType>(schema: S, description: string): S {
  return schema.check(z.describe(description));
}

/** Each key may be left out, and no other may be given. */
export function optionsOf<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.optional(z.partial(z.strictObject(shape)));
}

/** `given` holds the arguments of the function `name`, by their names. */
export function checkArguments<Shape extends z.core.$ZodLooseShape>(name: string, shape: Shape, given: object) {
  return conform(given, z.strictObject(shape), 'usage', `call of ${name}`);
}

export function conform<S extends z.ZodMiniType>(value: object, schema: S, code: string, where: string): z.output<S> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const { message, hint } = describeIssue(schema, result.error.issues);
  throw new AssayError(code, `In the ${where}, ${message}`, { hint });
}
