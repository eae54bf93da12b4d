import { parseJson } from '../../util/json.ts';
import { type Digest, sha256 } from '../digest.ts';

export const EVENT_FORMAT = 1;
export const GENESIS = '0'.repeat(64) as Digest;

/** Each room has its own union of events. A type reads `room.what-happened`. */
export interface LogEvent {
  type: string;
}

export type Logged<E extends LogEvent = LogEvent> = E & { v: number; seq: number; time: string; prev: Digest };

/** The last line's number and digest, which together pin every line before. */
export interface LogHead {
  seq: number;
  digest: Digest;
}

export type ChainReport = { valid: true; head: LogHead } | { valid: false; line: number; problem: string };

/** Says what else is wrong with a line that is rightly chained. */
type Inspect = (event: Logged, line: string) => string | undefined;

export function verifyChain(lines: Iterable<string>, inspect: Inspect = () => undefined): ChainReport {
  let head: LogHead = { seq: 0, digest: GENESIS };
  for (const line of lines) {
    const problem = problemWith(line, head, inspect);
    if (problem) return { valid: false, line: head.seq + 1, problem };
    head = { seq: head.seq + 1, digest: sha256(line) };
  }
  return { valid: true, head };
}

function problemWith(line: string, before: LogHead, inspect: Inspect): string | undefined {
  const event = parseJson(line) as Partial<Logged> | null | undefined;
  if (event === undefined) return 'it is not JSON';
  if (typeof event?.seq !== 'number' || typeof event.type !== 'string') return 'it is not a log event';
  if (event.seq !== before.seq + 1) return `it is event ${event.seq}, so lines were removed, added or reordered`;
  if (event.prev !== before.digest) return 'it does not hold the hash of the line before, so one of the two was edited';
  return inspect(event as Logged, line);
}
