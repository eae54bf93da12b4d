import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import type { Provider } from '../../sandbox/grant.ts';
import type { Session } from '../adapter.ts';
import type { AgentEnding } from '../agent.ts';
import type { RunMonitor } from '../monitor.ts';
import type { Account } from './account.ts';
import {
  describeReply,
  estimateTokens,
  failureInStream,
  type ProviderRefusal,
  type Reply,
  readAnswer,
  refusalIn,
} from './replies.ts';

const BODY_BYTES = 32 * 2 ** 20;
/** How many calls in a row may fail. A lane with work in it is worth waiting for; a new one is not. */
const MOST_FAILURES = { fresh: 3, working: 8 };
const LONGEST_WAIT_MS = 60_000;

/** One run's way to its model. Tokens and refusals are read here, where nothing in the lane can forge them. */
export class Gateway implements Provider {
  readonly upstream: string;
  #answered = false;
  /** Of the latest call. It serves only for an estimate, so calls that overlap may share it. */
  #requestBytes = 0;
  #failures: Reply[] = [];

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

  intercept(path: string, body: Readable, method: string): Promise<number> | number | undefined {
    const { mailbox } = this;
    const { calls, lookups } = this.account.api;
    // With another method, the same paths list stored completions or delete a model.
    const isOpen = lookups.test(path) ? /^(GET|POST)$/.test(method) : calls.test(path) && method === 'POST';
    if (calls.test(path))
      this.#requestBytes = Number((body as Partial<IncomingMessage>).headers?.['content-length']) || 0;
    if (path !== mailbox?.path) return isOpen ? undefined : 404;
    return new Promise((resolve) =>
      overhear(body, (text) => {
        this.monitor.take(mailbox.read(text));
        resolve(200);
      }),
    );
  }

  onResponse(status: number, headers: Reply['headers'], { path, body }: { path: string; body?: Readable }): void {
    if (!this.account.api.calls.test(path)) return;
    if (!body) this.#failed({ status, headers });
    else if (status >= 300) overhear(body, (text) => this.#failed({ status, headers, body: text }));
    else overhear(body, (text) => this.#streamed(text));
  }

  /** Why the run cannot go on, if its last call failed for a reason that is not the agent's. */
  obstacle(): AgentEnding | undefined {
    const reply = this.#failures.at(-1);
    if (!reply) return undefined;
    const { host } = new URL(this.upstream);
    if (reply.body === undefined) return { kind: 'error', message: `The model provider ${host} could not be reached.` };
    const said = describeReply(reply, (text) => this.monitor.redactor.redact(text));
    const refusal = refusalIn(reply);
    if (refusal) return { kind: 'unavailable', ...refusal, message: this.#word(refusal, host, said) };
    // Once a call has worked, a bad request is of the agent's making: most often one that grew too long.
    if (this.#answered && reply.status < 500) return undefined;
    return { kind: 'error', message: `The model provider ${host} failed (${said}).` };
  }

  #streamed(body: string): void {
    const failure = failureInStream(body);
    if (failure) return void this.#failed(failure);
    this.#answered = true;
    this.#failures = [];
    const { model, ...tokens } = readAnswer(body);
    this.monitor.addTokens(estimateTokens(this.#requestBytes, body) ?? tokens, model);
  }

  #failed(reply: Reply): void {
    this.#failures.push(reply);
    const ending = this.obstacle();
    if (ending && !this.#mayPass(ending, reply)) this.monitor.cutShort(ending);
  }

  #mayPass(ending: AgentEnding, { status }: Reply): boolean {
    if (this.#failures.length >= (this.#answered ? MOST_FAILURES.working : MOST_FAILURES.fresh)) return false;
    // A 403 may concern only a side model, which the agent can do without.
    if (ending.kind !== 'unavailable' || status === 403) return true;
    const wait = ending.until ? Date.parse(ending.until) - Date.now() : 0;
    return ending.cause === 'rate-limit' && this.#answered && wait <= LONGEST_WAIT_MS;
  }

  #word({ cause }: ProviderRefusal, host: string, said: string): string {
    const { credential, api } = this.account;
    if (cause === 'rate-limit') return `${host} is limiting the rate of requests (${said}).`;
    if (cause === 'usage-limit') return `The account at ${host} has reached its usage limit (${said}).`;
    if (!credential) return `${host} asks for a credential (${said}). Set ${api.keyVariable}.`;
    return `${host} rejected ${credential.source} (${said}). ${credential.remedy}`;
  }
}

/** Gives the end of a stream's text once it is over, however it ends. Counts come last in a stream. */
function overhear(stream: Readable, take: (text: string) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    while (size > BODY_BYTES) size -= chunks.shift()?.length ?? 0;
  });
  stream.on('close', () => take(Buffer.concat(chunks).toString()));
}
