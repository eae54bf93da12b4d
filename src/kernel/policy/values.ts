import * as z from 'zod/mini';

export const text = z.string().check(z.minLength(1));
export const texts = z._default(z.array(text), () => []);
export const positive = z.number().check(z.positive());
export const count = z.int().check(z.positive());
export const variables = z._default(z.record(z.string(), z.string()), () => ({}));

/** A table that may be left out, and then holds its keys' defaults. */
export function section<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const table = z.strictObject(shape);
  return z.prefault(table, {} as z.input<typeof table>);
}
