import type { Context } from 'hono';
import type * as z from 'zod/mini';
import { conform } from '../util/arguments.ts';
import { AssayError, messageOf } from '../util/errors.ts';
import { decodeText } from '../util/files.ts';

export async function readBody<S extends z.ZodMiniType>({ req }: Context, schema: S): Promise<z.output<S>> {
  // An option in the wrong place must not be taken for none.
  const [stray] = Object.keys(req.query());
  if (stray !== undefined)
    throw new AssayError('bad-request', `"${stray}" is in the query, and this route reads only its body.`);
  const text = decodeText(new Uint8Array(await req.arrayBuffer()), 'The body');
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch (error) {
    throw new AssayError('bad-request', `The body is not JSON: ${messageOf(error)}`);
  }
  if (typeof body !== 'object' || body === null || Array.isArray(body)) {
    throw new AssayError('bad-request', 'The body must be a JSON object.');
  }
  return conform(body, schema, 'bad-request', 'body');
}

export function readQuery<S extends z.ZodMiniType>({ req }: Context, schema: S): z.output<S> {
  return conform(req.query(), schema, 'bad-request', 'query');
}
