import { amountAt, listAt, parseJson, textAt } from '../../util/json.ts';
import type { AgentEnding } from '../agent.ts';

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** Absent where the provider could not be reached. */
  body?: string;
}

export type ProviderRefusal = Pick<Extract<AgentEnding, { kind: 'unavailable' }>, 'cause' | 'until'>;

const MESSAGE_LENGTH = 300;
const OUT_OF_QUOTA =
  /(usage|spend|hard)_limit_(reached|exceeded)$|^(usage_not_included|insufficient_quota|credit_balance_exhausted|billing_error|budget_exceeded)$/;
/** Anthropic tells of these two with a plain 400, and no code of their own. */
const OUT_OF_MONEY = /^(You have reached your specified (workspace )?API usage limits|Your credit balance is too low)/;

/** A stream that began well can end in an error. This is the reply that the same error would have been up front. */
export function failureInStream(body: string): Reply | undefined {
  const last = parseJson(body.slice(body.lastIndexOf('\ndata:') + 1).replace(/^data:/, ''));
  const at = { error: 'error', 'response.failed': 'response.error' }[textAt(last, 'type') ?? ''];
  if (typeof at !== 'string') return undefined;
  const code = textAt(last, `${at}.code`) ?? textAt(last, `${at}.type`) ?? '';
  const status = /^rate_limit/.test(code) ? 429 : /overloaded|^(server|api)_error$/.test(code) ? 503 : 400;
  return { status, headers: {}, body: JSON.stringify({ error: { code, message: textAt(last, `${at}.message`) } }) };
}

/** Undefined where the fault lies in the request. */
export function refusalIn({ status, headers, body = '' }: Reply, now = Date.now()): ProviderRefusal | undefined {
  const content = parseJson(body);
  const details = listAt(content, 'error.details');
  const codes = [
    ...['error.type', 'error.code', 'error.details.error_code'].map((field) => textAt(content, field)),
    ...details.map((detail) => textAt(detail, 'reason')),
  ];
  const isOutOfMoney = status === 402 || OUT_OF_MONEY.test(textAt(content, 'error.message') ?? '');
  if (isOutOfMoney || codes.some((code) => OUT_OF_QUOTA.test(code ?? ''))) {
    return { cause: 'usage-limit', until: isoTime((amountAt(content, 'error.resets_at') ?? Number.NaN) * 1000) };
  }
  if (status === 401 || status === 403 || codes.includes('API_KEY_INVALID')) return { cause: 'login' };
  if (status !== 429 && status !== 408 && (status < 500 || status === 501)) return undefined;
  if (status === 429 && headers['anthropic-ratelimit-unified-status'] === 'rejected') {
    return { cause: 'usage-limit', until: isoTime(Number(headers['anthropic-ratelimit-unified-reset']) * 1000) };
  }
  const wait = String(headers['retry-after'] ?? details.flatMap((detail) => textAt(detail, 'retryDelay') ?? [])[0]);
  const seconds = Number.parseFloat(wait);
  const until = isoTime(Number.isNaN(seconds) ? Date.parse(wait) : now + seconds * 1000);
  return { cause: status === 429 ? 'rate-limit' : 'outage', until };
}

/** Whether a short wait may mend it. */
export function mayPass(
  refusal: ProviderRefusal | undefined,
): refusal is ProviderRefusal & { cause: 'rate-limit' | 'outage' } {
  return refusal?.cause === 'rate-limit' || refusal?.cause === 'outage';
}

/** `HTTP 404: no such model`. */
export function describeReply({ status, body }: Reply, redact: (text: string) => string): string {
  if (body === undefined) return 'the connection failed';
  const content = parseJson(body);
  const said = ['error.message', 'detail', 'message'].flatMap((field) => textAt(content, field) ?? [])[0];
  return `HTTP ${status}${said ? `: ${redact(said).slice(0, MESSAGE_LENGTH).replace(/\.$/, '')}` : ''}`;
}

function isoTime(milliseconds: number): string | undefined {
  const time = new Date(milliseconds);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}
