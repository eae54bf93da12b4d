import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { sha256 } from '../kernel/digest.ts';
import { AssayError } from '../util/errors.ts';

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
