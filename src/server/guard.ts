import { timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type * as z from 'zod/mini';
import { sha256 } from '../kernel/digest.ts';
import { conform } from '../util/arguments.ts';
import { AssayError, messageOf } from '../util/errors.ts';
import { decodeText } from '../util/files.ts';

const MAX_BODY_MB = 4;
// Any port, since a tunnel may bring the server to another one.
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

/** Host stops a name that was pointed at loopback, and Origin stops a page from anywhere else, other ports included. */
export const sameSite: MiddlewareHandler = (context, next) => {
  const { host = '', origin } = context.req.header();
  if (!LOOPBACK.test(host)) {
    throw new AssayError('foreign-host', 'This server answers only to 127.0.0.1 and localhost.');
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new AssayError('foreign-origin', 'This server answers only to its own page.');
  }
  return next();
};

/** A header and never a cookie: a browser would send a cookie to every other port on loopback too. */
export function bearer(token: string): MiddlewareHandler {
  const digestOf = (text: string) => Buffer.from(sha256(text));
  return (context, next) => {
    const [, given = ''] = /^Bearer +(\S+)$/i.exec(context.req.header('authorization') ?? '') ?? [];
    if (timingSafeEqual(digestOf(given), digestOf(token))) return next();
    context.header('WWW-Authenticate', 'Bearer');
    throw new AssayError('no-token', 'The token is missing or wrong.', {
      hint: 'Send "Authorization: Bearer TOKEN", with ASSAY_TOKEN or the token that `assay serve` printed.',
    });
  };
}

export const boundedBody = bodyLimit({
  maxSize: MAX_BODY_MB * 2 ** 20,
  onError() {
    throw new AssayError('too-large', `The body is larger than ${MAX_BODY_MB} MB.`);
  },
});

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
