// The client's side of version 1 of the Agent Client Protocol, for one prompt. It offers the agent no files and no
// terminal, so all that the agent does happens in its lane. The protocol's own SDK is not used: it prints what an
// agent got wrong to the user's terminal, as it is.
import type { Writable } from 'node:stream';
import { VERSION } from '../../kernel/version.ts';
import { WORKDIR } from '../../sandbox/grant.ts';
import { listAt, parseJson, textAt, valueAt } from '../../util/json.ts';
import type { Report } from '../adapter.ts';
import { Updates } from './updates.ts';

const PROTOCOL_VERSION = 1;
const LOGIN_NEEDED = -32000;
const NO_SUCH_METHOD = { code: -32601, message: 'Method not found' };

type Request = { method: string; params: object };
/** Yields each request, and is given the reply to it. */
type Steps<T> = Generator<Request, T, unknown>;

export class Conversation {
  readonly #updates = new Updates();
  readonly #steps: Steps<Report[]>;
  #input: Writable | undefined;
  #lastId = 0;
  #isOver = false;

  constructor(brief: string, model: string | undefined) {
    this.#steps = converse(brief, model);
  }

  begin(input: Writable): void {
    // An agent that has gone is told of by its exit.
    this.#input = input.on('error', () => {});
    this.#advance(undefined);
  }

  readLine(line: string): Report[] {
    const message = parseJson(line);
    const [method, id] = [textAt(message, 'method'), valueAt(message, 'id')];
    if (!textAt(message, 'jsonrpc')) return [{ kind: 'output', text: line }];
    if (this.#isOver) return [];
    if (!method) return id === this.#lastId ? this.#advance(message) : [];
    if (method === 'session/update') return this.#updates.read(valueAt(message, 'params.update'));
    if (method === 'session/request_permission') return this.#permit(id, valueAt(message, 'params'));
    if (id !== undefined) this.#send({ id, error: NO_SUCH_METHOD });
    return [];
  }

  end(): Report[] {
    return this.#isOver ? [] : [...this.#updates.flush(), { kind: 'failed' }];
  }

  #advance(reply: unknown): Report[] {
    const { done, value } = this.#steps.next(reply);
    if (!done) {
      this.#send({ id: ++this.#lastId, ...value });
      return [];
    }
    this.#isOver = true;
    this.#input?.end();
    return [...this.#updates.flush(), ...value];
  }

  /** The sandbox is what limits an agent, and nobody is there to ask. */
  #permit(id: unknown, request: unknown): Report[] {
    const option = (kind: string) => listAt(request, 'options').find((one) => textAt(one, 'kind') === kind);
    const optionId = textAt(option('allow_once') ?? option('allow_always'), 'optionId');
    this.#send({ id, result: { outcome: optionId ? { outcome: 'selected', optionId } : { outcome: 'cancelled' } } });
    return this.#updates.readCall({ ...Object(valueAt(request, 'toolCall')), status: 'in_progress' });
  }

  #send(message: object): void {
    this.#input?.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }
}

function* converse(brief: string, model: string | undefined): Steps<Report[]> {
  const session = yield* openSession();
  const sessionId = textAt(session, 'result.sessionId');
  if (!sessionId) return [failureIn(session)];
  const choice = model && modelChoice(valueAt(session, 'result'), sessionId, model);
  const chosen = choice && (yield choice);
  if (valueAt(chosen, 'error')) return [failureIn(chosen)];

  const turn = yield { method: 'session/prompt', params: { sessionId, prompt: [{ type: 'text', text: brief }] } };
  const reason = textAt(turn, 'result.stopReason');
  if (reason === 'end_turn') return [{ kind: 'result', ending: { kind: 'finished' } }];
  return [reason ? { kind: 'failed', message: `it stopped early (${reason})` } : failureIn(turn)];
}

/** Returns the reply that names the session, or the one that failed. */
function* openSession(): Steps<unknown> {
  const client = { protocolVersion: PROTOCOL_VERSION, clientInfo: { name: 'assay', version: VERSION } };
  const hello = yield { method: 'initialize', params: { ...client, clientCapabilities: {} } };
  if (valueAt(hello, 'result.protocolVersion') !== PROTOCOL_VERSION) return hello;
  const open = { method: 'session/new', params: { cwd: WORKDIR, mcpServers: [] } };
  const first = yield open;
  // Any other way to log in needs a person.
  const methodId = listAt(hello, 'result.authMethods')
    .map((method) => textAt(method, 'id') ?? '')
    .find((id) => /key/i.test(id));
  if (valueAt(first, 'error.code') !== LOGIN_NEEDED || !methodId) return first;
  const login = yield { method: 'authenticate', params: { methodId } };
  return valueAt(login, 'error') ? login : yield open;
}

/** Agents from before sessions had options take the model by a request of its own. */
function modelChoice(session: unknown, sessionId: string, model: string): Request | undefined {
  const option = listAt(session, 'configOptions').find((one) => textAt(one, 'category') === 'model');
  const configId = textAt(option, 'id');
  if (configId) return { method: 'session/set_config_option', params: { sessionId, configId, value: model } };
  return valueAt(session, 'models')
    ? { method: 'session/set_model', params: { sessionId, modelId: model } }
    : undefined;
}

function failureIn(reply: unknown): Report {
  const other = `it does not speak version ${PROTOCOL_VERSION} of the Agent Client Protocol`;
  return { kind: 'failed', message: textAt(reply, 'error.message') ?? other };
}
