import { setMaxListeners } from 'node:events';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Provider, ProviderCall, ProviderReply } from '../../sandbox/grant.ts';
import type { Session } from '../adapter.ts';
import type { AgentEnding } from '../agent.ts';
import type { RunMonitor } from '../monitor.ts';
import type { Account } from './account.ts';
import { estimateTokens, readAnswer } from './answers.ts';
import { describeReply, failureInStream, mayPass, type ProviderRefusal, type Reply, refusalIn } from './replies.ts';
import { Retries } from './retries.ts';

const BODY_BYTES = 64 * 2 ** 20;
/** How many failures that no wait would mend an agent may meet in a row. */
const MOST_FAILURES = { fresh: 3, working: 8 };
/** How long a failing provider is waited for. A lane with no work in it gives way to a pause that others can see. */
const WAIT_SECONDS = { usual: 600, toldWhenFresh: 60, neverReached: 10 };
const UNREACHABLE: Reply = { status: 502, headers: {} };

/** The addresses that have replied to this process. Any other may be mistyped. */
const reached = new Set<string>();

/**
 * One run's way to its model. Tokens and refusals are read here, where nothing in the lane can forge them.
 * A call that fails for the moment is held and sent again, so the agent keeps its whole conversation.
 */
export class Gateway implements Provider {
  readonly upstream: string;
  #answered = false;
  #failure: Reply | undefined;
  #failuresShown = 0;
  #retries: Retries | undefined;
  /** The wait after a failure. Calls that overlap share it. */
  #rest: Promise<void> | undefined;

  constructor(
    private readonly account: Account,
    private readonly monitor: RunMonitor,
    private readonly mailbox: Session['mailbox'],
  ) {
    this.upstream = account.address;
  }

  async headers(): Promise<Record<string, string>> {
    await this.monitor.permitCall();
    const { secret = '', headers = {} } = this.account.credential?.read() ?? {};
    this.monitor.redactor.add(secret);
    return { ...headers, 'accept-encoding': 'identity' };
  }

  async exchange(call: ProviderCall): Promise<ProviderReply> {
    const { path, method, body, send } = call;
    const { calls, lookups } = this.account.api;
    if (path === this.mailbox?.path) {
      this.monitor.take(this.mailbox.read(String(await readAll(body))));
      return replyOf({ status: 200, headers: {} });
    }
    // With another method, the same paths list stored completions or delete a model.
    if (lookups.test(path) && /^(GET|POST)$/.test(method)) return send();
    if (!calls.test(path) || method !== 'POST') return replyOf({ status: 404, headers: {} });
    return this.#persist(call, await readAll(body));
  }

  /** Why the run cannot go on, if its last call failed for a reason that is not the agent's. */
  obstacle(): AgentEnding | undefined {
    const reply = this.#failure;
    if (!reply) return undefined;
    const { host } = new URL(this.upstream);
    if (!reached.has(this.upstream))
      return { kind: 'error', message: `The model provider ${host} could not be reached.` };
    const said = describeReply(reply, (text) => this.monitor.redactor.redact(text));
    const refusal = refusalIn(reply);
    if (refusal) return { kind: 'unavailable', ...refusal, message: this.#word(refusal, host, said) };
    // Once a call has worked, a bad request is of the agent's making: most often one that grew too long.
    return this.#answered ? undefined : { kind: 'error', message: `The model provider ${host} failed (${said}).` };
  }

  async #persist(call: ProviderCall, request: Buffer): Promise<ProviderReply> {
    // Each try's connection listens to it.
    setMaxListeners(0, call.signal);
    for (;;) {
      await this.#rest;
      const result = await this.#try(call, request);
      if (result instanceof Readable) return result;
      call.signal.throwIfAborted();
      if (!this.#failed(result)) return replyOf(result);
    }
  }

  /** Gives the stream of an answer, or a failure read to its end. */
  async #try({ send, signal }: ProviderCall, request: Buffer): Promise<ProviderReply | Reply> {
    const endCall = this.monitor.beginCall();
    try {
      const reply = await send(request);
      const { statusCode: status = 502, headers } = reply.on('close', endCall);
      reached.add(this.upstream);
      if (status >= 300) return { status, headers, body: String(await readAll(reply)) };
      this.#overhear(reply, request.length, signal);
      return reply;
    } catch (error) {
      endCall();
      if (this.monitor.signal.aborted) throw error;
      return UNREACHABLE;
    }
  }

  /** The agent has had a part of a stream that fails, so only it can ask again. That call then waits. */
  #overhear(stream: Readable, requestBytes: number, signal: AbortSignal): void {
    const chunks: Buffer[] = [];
    let size = 0;
    let isCut = false;
    stream.on('data', (chunk: Buffer) => {
      this.monitor.showLife();
      chunks.push(chunk);
      size += chunk.length;
      // Counts come last.
      while (size > BODY_BYTES) size -= chunks.shift()?.length ?? 0;
    });
    stream.on('error', () => {
      isCut = !signal.aborted;
    });
    stream.on('close', () => {
      const body = Buffer.concat(chunks).toString();
      const failure = failureInStream(body);
      if (failure) return void this.#failed(failure);
      const { model, ...tokens } = readAnswer(body);
      this.monitor.addTokens(estimateTokens(requestBytes, body) ?? tokens, model);
      if (isCut) return void this.#failed(UNREACHABLE);
      [this.#answered, this.#failure, this.#failuresShown, this.#retries] = [true, undefined, 0, undefined];
    });
    // Else it would flow before the proxy listens too.
    stream.pause();
  }

  /** Returns whether the call is worth sending again. */
  #failed(reply: Reply): boolean {
    this.#failure = reply;
    const ending = this.obstacle();
    const refusal = refusalIn(reply);
    if (!ending || !('message' in ending)) return false;
    if (mayPass(refusal)) {
      this.#rest ??= this.#wait(refusal.until, ending.message);
      if (this.#rest) return true;
    } else if (!refusal || reply.status === 403) {
      // A 403 may concern only a side model, which the agent can do without.
      if (++this.#failuresShown < MOST_FAILURES[this.#answered ? 'working' : 'fresh']) return false;
    }
    this.monitor.cutShort(ending);
    return false;
  }

  #wait(until: string | undefined, why: string): Promise<void> | undefined {
    const limit = !reached.has(this.upstream) ? 'neverReached' : until && !this.#answered ? 'toldWhenFresh' : 'usual';
    const isNews = !this.#retries;
    this.#retries ??= new Retries();
    const seconds = this.#retries.nextWait(until, WAIT_SECONDS[limit]);
    if (seconds === undefined) return undefined;
    this.monitor.excuse(seconds, isNews ? `${why} Assay waits, and tries again.` : undefined);
    return sleep(seconds * 1000, undefined, { ref: false }).then(() => {
      this.#rest = undefined;
    });
  }

  #word({ cause }: ProviderRefusal, host: string, said: string): string {
    const { credential, api } = this.account;
    if (cause === 'outage') return `The model provider ${host} is failing (${said}).`;
    if (cause === 'rate-limit') return `${host} is limiting the rate of requests (${said}).`;
    if (cause === 'usage-limit') return `The account at ${host} has reached its usage limit (${said}).`;
    if (!credential) return `${host} asks for a credential (${said}). Set ${api.keyVariable}.`;
    return `${host} rejected ${credential.source} (${said}). ${credential.remedy}`;
  }
}

async function readAll(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > BODY_BYTES) throw new Error(`It is over ${BODY_BYTES / 2 ** 20} MB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function replyOf({ status, headers, body = '' }: Reply): ProviderReply {
  const bytes = Buffer.from(body);
  const { 'transfer-encoding': _, ...rest } = headers;
  const head = { statusCode: status, headers: { ...rest, 'content-length': `${bytes.length}` } };
  return Object.assign(Readable.from(bytes), head);
}
