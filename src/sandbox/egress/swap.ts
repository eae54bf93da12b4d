// Puts secrets into a request in place of their placeholders, and takes them out of its reply.
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { PassThrough, type Transform } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { escapeRegExp, Redactor } from '../../util/redact.ts';
import type { HostSecret } from '../grant.ts';
import { HOP_HEADERS, type Outgoing, send, without } from './exchange.ts';

const LARGEST_SWAPPED_BODY = 2 ** 20;
/** No escape is longer than this for one character. */
const LONGEST_ESCAPE = 12;
/** A shorter one could stand in a package by chance. */
const SHORTEST_TOKEN = 12;
const DECODERS = new Map<string, () => Transform>([
  ['identity', () => new PassThrough()],
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** `login` is an Authorization header that the proxy added. It too is taken out of the reply. */
export async function sendSwapped(
  request: IncomingMessage,
  response: ServerResponse,
  outgoing: Outgoing,
  secrets: HostSecret[],
  login = '',
): Promise<void> {
  const url = new URL(outgoing.url);
  url.pathname = swap(url.pathname, secrets, encodeURIComponent);
  url.search = swap(url.search, secrets, encodeURIComponent);
  const body = await swappedBody(request, secrets);
  const headers = {
    // In a range of a reply, or a compressed one, a secret could not be recognised.
    ...without(
      mapHeaders(outgoing.headers as IncomingHttpHeaders, (text) => swapInHeader(text, secrets)),
      ['range', 'if-range'],
    ),
    'accept-encoding': 'identity',
    ...(body && { 'content-length': body.length }),
  };
  const reply = await send(request, { ...outgoing, url, headers, body });
  const isEmpty = request.method === 'HEAD' || [204, 304].includes(reply.statusCode ?? 0);
  const encoding = isEmpty || reply.headers['content-length'] === '0' ? undefined : reply.headers['content-encoding'];
  const decoder = DECODERS.get(encoding?.toLowerCase() ?? 'identity');
  if (!decoder) throw new Error('The reply is compressed in a way that cannot be searched for secrets.');
  const token = login.replace(/^\w+ /, '');
  const stripper = new Stripper([
    ...secrets,
    ...(token.length >= SHORTEST_TOKEN ? [{ value: token, placeholder: '[login]' }] : []),
  ]);
  const stripped = mapHeaders(reply.headers, (text) => stripper.strip(text));
  const stale = isEmpty ? [] : ['content-length', 'content-encoding', 'transfer-encoding'];
  const telling = Object.keys(stripped).filter((name) => stripper.strip(name) !== name);
  response.writeHead(reply.statusCode ?? 502, without(stripped, [...HOP_HEADERS, ...stale, ...telling]));
  await pipeline(reply, decoder(), (chunks) => stripper.stripAll(chunks), response);
}

function swap(text: string, secrets: HostSecret[], spell: (value: string) => string): string {
  return secrets.reduce((done, { placeholder, value }) => done.replaceAll(placeholder, () => spell(value)), text);
}

function swapInHeader(text: string, secrets: HostSecret[]): string {
  const login = /^Basic +(\S+)$/i.exec(text)?.[1];
  return login && !secrets.some(({ placeholder }) => login.includes(placeholder))
    ? `Basic ${btoa(swap(Buffer.from(login, 'base64').toString('latin1'), secrets, asBytes))}`
    : swap(text, secrets, asBytes);
}

/** Only a field that is a placeholder and nothing more: one that a comment or an error quotes must not be published. */
async function swappedBody(request: IncomingMessage, secrets: HostSecret[]): Promise<Buffer | undefined> {
  const { 'content-type': type = '', 'content-length': length } = request.headers;
  if (!/json|x-www-form-urlencoded/i.test(type) || !(Number(length) <= LARGEST_SWAPPED_BODY)) return undefined;
  let text = (await buffer(request)).toString('latin1');
  for (const { placeholder, value } of secrets) {
    const field = escapeRegExp(placeholder);
    text = text
      .replace(new RegExp(`(?<!\\\\)"${field}"`, 'g'), () => asBytes(JSON.stringify(value)))
      .replace(new RegExp(`(?<=^|&)([\\w.%-]+=)${field}(?=&|$)`, 'g'), (part, name) =>
        /json/i.test(type) ? part : name + encodeURIComponent(value),
      );
  }
  return Buffer.from(text, 'latin1');
}

function mapHeaders(headers: IncomingHttpHeaders, change: (text: string) => string): IncomingHttpHeaders {
  const changed = (value: string | string[] = '') => (Array.isArray(value) ? value.map(change) : change(value));
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, changed(value)]));
}

/** Text here has one character for each byte, so that a binary reply passes unchanged. */
function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** An echo becomes the placeholder, so that a link which holds it still works. One in hex or base64 is redacted. */
export class Stripper {
  readonly #echoes: [RegExp, string][];
  readonly #encoded: Redactor;
  readonly #longest: number;

  constructor(secrets: Omit<HostSecret, 'host'>[]) {
    const longestFirst = secrets.toSorted((a, b) => b.value.length - a.value.length);
    this.#echoes = longestFirst.map(({ value, placeholder }) => [echoOf(value), placeholder]);
    this.#encoded = new Redactor(secrets.map(({ value }) => value));
    this.#longest = LONGEST_ESCAPE * (longestFirst[0]?.value.length ?? 0);
  }

  strip(text: string): string {
    return this.#encoded.redact(this.#echoes.reduce((done, [echo, safe]) => done.replace(echo, () => safe), text));
  }

  /** The end of each chunk's last line waits for the next chunk, which may complete a secret. */
  async *stripAll(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let held = '';
    for await (const chunk of chunks) {
      const text = this.strip(held + chunk.toString('latin1'));
      const safe = Math.max(text.lastIndexOf('\n') + 1, text.length - this.#longest);
      held = text.slice(safe);
      yield Buffer.from(text.slice(0, safe), 'latin1');
    }
    yield Buffer.from(held, 'latin1');
  }
}

/** Matches a secret in any case, with each mark in it as itself or as a URL, JSON or HTML would escape it. */
function echoOf(secret: string): RegExp {
  const formsOf = (mark: string) => {
    const percent = Buffer.from(mark).toString('hex').replace(/../g, '%(?:25)?$&');
    const json = mark.replace(/[\s\S]/g, (unit) => `\\\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    return `(?:\\\\{0,3}${escapeRegExp(asBytes(mark))}|${percent}|${json}|&#?\\w{2,6};${mark === ' ' ? '|\\+' : ''})`;
  };
  return new RegExp(secret.replace(/[^a-zA-Z0-9]/gu, formsOf), 'gi');
}
