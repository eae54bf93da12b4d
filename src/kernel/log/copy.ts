// A second copy of the log, as an export that each checkpoint extends. `assay log restore` reads it.
import { appendFileSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../../util/files.ts';
import { tailOf } from '../../util/pieces.ts';
import type { Project } from '../project.ts';

export const COPY_FILE = 'copy-of-log.jsonl';
/** The copy ends with a checkpoint, which is far shorter. */
const TAIL_BYTES = 16_384;
const BATCH_LENGTH = 2 ** 20;

export function extendCopy({ stateDir, log }: Project, upTo: number): void {
  const path = join(stateDir, COPY_FILE);
  const last = tailOf(path, TAIL_BYTES).toString().slice(0, -1).split('\n').at(-1);
  let seq = Number(last?.match(/^\{"v":\d+,"seq":(\d+),/)?.[1] ?? 0);
  const [line] = log.lines(seq - 1);
  if (line !== last) {
    // It may hold what the log has lost, so it is never written over.
    if (existsSync(path)) renameSync(path, `${path}.${Date.now()}`);
    seq = 0;
  }
  let batch = '';
  for (const line of log.lines(seq)) {
    if (++seq > upTo) break;
    batch += `${line}\n`;
    if (seq < upTo && batch.length < BATCH_LENGTH) continue;
    appendFileSync(path, batch, { mode: 0o600 });
    batch = '';
  }
}

/** Less a last line that a crash cut off. */
export function linesOfCopy({ stateDir }: Project): string[] {
  return (readIfPresent(join(stateDir, COPY_FILE))?.toString() ?? '').split('\n').slice(0, -1);
}
