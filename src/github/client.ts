// How Assay talks to GitHub: one request at a time, within its limits, and never a write twice.

import { setTimeout as sleep } from 'node:timers/promises';
import { request } from '@octokit/request';
import { RequestError } from '@octokit/request-error';
import type { EndpointOptions, OctokitResponse, RequestInterface } from '@octokit/types';
import { VERSION } from '../kernel/version.ts';
import { AssayError, messageOf } from '../util/errors.ts';
import { Redactor } from '../util/redact.ts';
import { timeLimit } from '../util/timers.ts';
import type { GitHubAccess } from './access.ts';

const API_VERSION = '2022-11-28';
const TIMEOUT_MS = 60_000;
const READ_RETRIES_MS = [500, 2000];
/** Also how long GitHub asks for where it names no time. */
const LONGEST_PAUSE_MS = 60_000;
/** GitHub asks for a second between writes where there are many. */
const WRITES_IN_A_BURST = 20;
const REPLIES_KEPT = 500;
export const PAGE_SIZE = 100;

type GitHubReply = OctokitResponse<unknown>;

/** GitHub understood, and said no. */
export class GitHubRefusal extends AssayError {
  constructor(
    readonly status: number,
    message: string,
    hint?: string,
  ) {
    super('github-refused', message, { hint });
  }
}

/** There was no answer. A write may have happened all the same, so the caller must look before it writes again. */
export class Outage extends AssayError {
  constructor(
    message: string,
    /** When a rate limit ends. */
    readonly until?: number,
  ) {
    super('github-unavailable', message, { hint: 'Nothing is lost. Try again later.' });
  }
}

export class GitHubClient {
  /** By address. GitHub does not count a reply that is unchanged against the rate limit. */
  readonly #replies = new Map<string, GitHubReply>();
  readonly #writtenAt: number[] = [];
  #limitedUntil = 0;

  constructor(readonly access: GitHubAccess) {}

  requester(signal?: AbortSignal): RequestInterface {
    const { api, token } = this.access;
    return request.defaults({
      baseUrl: api,
      headers: {
        accept: 'application/vnd.github+json',
        authorization: `Bearer ${token}`,
        'user-agent': `assay/${VERSION}`,
        'x-github-api-version': API_VERSION,
      },
      request: { hook: (send: RequestInterface, options: EndpointOptions) => this.#persist(send, options, signal) },
    });
  }

  async #persist(send: RequestInterface, options: EndpointOptions, signal?: AbortSignal): Promise<GitHubReply> {
    for (let tries = 0; ; tries++) {
      await this.#takeTurn(options.method !== 'GET', signal);
      try {
        return await this.#send(send, options, signal);
      } catch (thrown) {
        signal?.throwIfAborted();
        const error = this.#explain(thrown);
        const pause = READ_RETRIES_MS[tries];
        // A write that was rate limited did not happen. Of any other, nothing is known.
        if (!(error instanceof Outage) || !pause || (options.method !== 'GET' && !error.until)) throw error;
        if (!error.until) await sleep(pause, undefined, { signal });
      }
    }
  }

  async #takeTurn(isWrite: boolean, signal?: AbortSignal): Promise<void> {
    if (this.#limitedUntil - Date.now() > LONGEST_PAUSE_MS) throw this.#rateLimited();
    const burstEnds = isWrite ? (this.#writtenAt.at(-WRITES_IN_A_BURST) ?? 0) + WRITES_IN_A_BURST * 1000 : 0;
    const wait = Math.max(this.#limitedUntil, burstEnds) - Date.now();
    if (wait > 0) await sleep(wait, undefined, { signal });
    if (isWrite && this.#writtenAt.push(Date.now()) > WRITES_IN_A_BURST) this.#writtenAt.shift();
  }

  async #send(send: RequestInterface, options: EndpointOptions, signal?: AbortSignal): Promise<GitHubReply> {
    const { url } = send.endpoint(options);
    // The address of a next page is the server's word.
    if (new URL(url).origin !== new URL(this.access.api).origin)
      throw new GitHubRefusal(0, `GitHub pointed to ${new URL(url).origin}, where your token may not go.`);
    const known = options.method === 'GET' ? this.#replies.get(url) : undefined;
    const reply = await send({
      ...options,
      headers: { ...options.headers, 'if-none-match': known?.headers.etag },
      request: { signal: AbortSignal.any([timeLimit(TIMEOUT_MS / 1000), ...(signal ? [signal] : [])]) },
    }).catch((error) => {
      if (known && error.status === 304) return known;
      throw error;
    });
    // Octokit hands over as text a body that was cut short, or that a proxy wrote.
    if (typeof reply.data !== 'object') throw new Error('its reply was not JSON');
    if (this.#replies.size >= REPLIES_KEPT) this.#replies.clear();
    // A full page may be unchanged and yet have gained a next one.
    const isFullPage = Array.isArray(reply.data) && reply.data.length >= PAGE_SIZE;
    if (options.method === 'GET' && reply.headers.etag && !isFullPage) this.#replies.set(url, reply);
    return reply;
  }

  #explain(thrown: unknown): AssayError {
    if (thrown instanceof AssayError) return thrown;
    const redacted = new Redactor([this.access.token]).redact(messageOf(thrown));
    const said = redacted.replace(/ - https:\S+$/, '').slice(0, 300);
    if (!(thrown instanceof RequestError) || !thrown.response)
      return new Outage(`GitHub could not be reached: ${said}`);
    const { status, headers } = thrown.response;
    if (status >= 500) return new Outage(`GitHub is not working: it answered ${status}.`);
    const until = [403, 429].includes(status) && limitEnd(headers, status === 429 || /rate limit/i.test(said));
    if (until) {
      this.#limitedUntil = until;
      return this.#rateLimited();
    }
    const { owner, repo } = this.access;
    const hint = [401, 403, 404].includes(status) ? `Check that your token may use ${owner}/${repo}.` : undefined;
    return new GitHubRefusal(status, `GitHub answered ${status}: ${said}`, hint);
  }

  #rateLimited(): Outage {
    const end = new Date(this.#limitedUntil).toISOString();
    return new Outage(`GitHub's rate limit is reached, until ${end}.`, this.#limitedUntil);
  }
}

/** In the order that GitHub's documentation gives. */
function limitEnd(headers: GitHubReply['headers'], saysSo: boolean): number | undefined {
  const now = Date.now();
  const [after, reset] = [Number(headers['retry-after']), Number(headers['x-ratelimit-reset'])];
  if (after >= 0) return now + after * 1000;
  if (headers['x-ratelimit-remaining'] === '0' && reset) return Math.max(reset * 1000, now + 1000);
  return saysSo ? now + LONGEST_PAUSE_MS : undefined;
}
