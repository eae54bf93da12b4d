import { amountAt, listAt, parseJson, textAt } from '../../util/json.ts';
import type { AgentEnding, Usage } from '../agent.ts';

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** Absent where the provider could not be reached. */
  body?: string;
}

export type ProviderRefusal = Pick<Extract<AgentEnding, { kind: 'unavailable' }>, 'cause' | 'until'>;

const MESSAGE_LENGTH = 300;
const BYTES_PER_TOKEN = 4;
const OUT_OF_QUOTA = ['usage_limit_reached', 'usage_not_included', 'insufficient_quota', 'billing_error'];
// Where each API counts tokens. The fields of one group add up.
const INPUT = [
  ...['usage', 'message.usage'].map((at) =>
    ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'].map((field) => `${at}.${field}`),
  ),
  ['response.usage.input_tokens'],
  ['usage.prompt_tokens'],
  ['usageMetadata.promptTokenCount'],
];
const OUTPUT = [
  ['usage.output_tokens'],
  ['response.usage.output_tokens'],
  ['usage.completion_tokens'],
  ['usageMetadata.candidatesTokenCount', 'usageMetadata.thoughtsTokenCount'],
];
const MODEL = ['model', 'message.model', 'response.model', 'modelVersion'];

/** The tokens of one answer, streamed or whole, and the model that gave it. */
export function readAnswer(body: string): Usage & { model?: string } {
  const events = /^\s*[[{]/.test(body)
    ? [parseJson(body)].flat()
    : body
        .split('\n')
        .filter((line) => line.startsWith('data:') && line.includes('"usage'))
        .map((line) => parseJson(line.slice('data:'.length)));
  // A stream repeats its counts as they grow.
  const highest = (groups: string[][]) =>
    events
      .flatMap((event) => groups.map((fields) => fields.reduce((sum, field) => sum + (amountAt(event, field) ?? 0), 0)))
      .reduce((a, b) => Math.max(a, b), 0);
  const model = events.flatMap((event) => MODEL.flatMap((field) => textAt(event, field) ?? []))[0];
  return { inputTokens: highest(INPUT), outputTokens: highest(OUTPUT), model };
}

/** For an answer that gives no counts, as a stream of chat completions does unless it is asked to. */
export function estimateTokens(requestBytes: number, body: string): Usage | undefined {
  if (/"usage(Metadata)?":\s*\{/.test(body)) return undefined;
  const events = body.match(/^data:/gm)?.length;
  return {
    inputTokens: Math.ceil(requestBytes / BYTES_PER_TOKEN),
    outputTokens: events ?? Math.ceil(body.length / BYTES_PER_TOKEN),
  };
}

/** A stream that began well can end in an error. This is the reply that the same error would have been up front. */
export function failureInStream(body: string): Reply | undefined {
  const last = parseJson(body.slice(body.lastIndexOf('\ndata:') + 1).replace(/^data:/, ''));
  const at = { error: 'error', 'response.failed': 'response.error' }[textAt(last, 'type') ?? ''];
  if (typeof at !== 'string') return undefined;
  const code = textAt(last, `${at}.code`) ?? textAt(last, `${at}.type`) ?? '';
  const status = /^rate_limit/.test(code) ? 429 : /overloaded|^(server|api)_error$/.test(code) ? 503 : 400;
  return { status, headers: {}, body: JSON.stringify({ error: { code, message: textAt(last, `${at}.message`) } }) };
}

/** Undefined where the failure is not about the user's account. */
export function refusalIn({ status, headers, body = '' }: Reply, now = Date.now()): ProviderRefusal | undefined {
  const content = parseJson(body);
  const details = listAt(content, 'error.details');
  const codes = [
    ...['error.type', 'error.code'].map((field) => textAt(content, field)),
    ...details.map((detail) => textAt(detail, 'reason')),
  ];
  if (status === 402 || codes.some((code) => OUT_OF_QUOTA.includes(code ?? ''))) {
    return { cause: 'usage-limit', until: isoTime((amountAt(content, 'error.resets_at') ?? Number.NaN) * 1000) };
  }
  if (status === 401 || status === 403 || codes.includes('API_KEY_INVALID')) return { cause: 'login' };
  if (status !== 429) return undefined;
  if (headers['anthropic-ratelimit-unified-status'] === 'rejected') {
    return { cause: 'usage-limit', until: isoTime(Number(headers['anthropic-ratelimit-unified-reset']) * 1000) };
  }
  const wait = String(headers['retry-after'] ?? details.flatMap((detail) => textAt(detail, 'retryDelay') ?? [])[0]);
  const seconds = Number.parseFloat(wait);
  return { cause: 'rate-limit', until: isoTime(Number.isNaN(seconds) ? Date.parse(wait) : now + seconds * 1000) };
}

/** `HTTP 404: no such model`. */
export function describeReply({ status, body = '' }: Reply, redact: (text: string) => string): string {
  const content = parseJson(body);
  const said = ['error.message', 'detail', 'message'].flatMap((field) => textAt(content, field) ?? [])[0];
  return `HTTP ${status}${said ? `: ${redact(said).slice(0, MESSAGE_LENGTH).replace(/\.$/, '')}` : ''}`;
}

function isoTime(milliseconds: number): string | undefined {
  const time = new Date(milliseconds);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}
