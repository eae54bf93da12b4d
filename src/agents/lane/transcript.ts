import { appendFileSync, existsSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Digest } from '../../kernel/digest.ts';
import type { Store } from '../../kernel/store.ts';
import { tailOf } from '../../util/pieces.ts';
import type { AgentEvent } from '../agent.ts';

/** A transcript keeps this much of its start, and then only its last lines. */
const HEAD_BYTES = 4 * 2 ** 20;
const LAST_LINES = 100;
/** More than those can come to. Of a longer one, only the end is read. */
const READ_BYTES = 16 * 2 ** 20;

export function startTranscript(path: string): (event: AgentEvent) => void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '');
  let size = 0;
  const last: AgentEvent[] = [];
  let isBehind = false;
  const rewriteEnd = () => {
    isBehind = false;
    try {
      truncateSync(path, size);
      appendFileSync(
        path,
        notice(`Of the rest, only the last ${LAST_LINES} lines are kept.`) + last.map(lineOf).join(''),
      );
    } catch {
      // Nobody is here to be told, and the log's next write meets the same disk.
    }
  };
  return (event) => {
    if (event.kind === 'usage') return;
    if (size < HEAD_BYTES) {
      const line = lineOf(event);
      appendFileSync(path, line);
      size += Buffer.byteLength(line);
    } else {
      if (last.push(event) > LAST_LINES) last.shift();
      if (!isBehind) setImmediate(rewriteEnd);
      isBehind = true;
    }
  };
}

/** A transcript's bytes, or as many of its last as are worth holding. */
export function transcriptAt(path: string): Buffer | undefined {
  if (!existsSync(path)) return undefined;
  const bytes = tailOf(path, READ_BYTES);
  if (bytes.length < READ_BYTES) return bytes;
  return Buffer.concat([Buffer.from(notice('Only its end is shown.')), bytes.subarray(bytes.indexOf('\n', 1024) + 1)]);
}

export function storeTranscript(store: Store, path: string): Digest | undefined {
  const bytes = transcriptAt(path);
  return bytes && store.put(bytes);
}

function lineOf(event: AgentEvent): string {
  return `${JSON.stringify({ time: new Date().toISOString(), ...event })}\n`;
}

function notice(text: string): string {
  return lineOf({ kind: 'output', text: `[This transcript is too long. ${text}]` });
}
