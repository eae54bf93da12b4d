import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AssayError, HOW_TO_RESTORE } from '../../util/errors.ts';
import type { Store } from '../store.ts';
import { Log } from './log.ts';

export const LOG_FILE = 'log.db';

/** Begins a log only where there never was one. A new one in place of a lost one would disown all that is stored. */
export function openLog(stateDir: string, store: Store): Log {
  const [path, witness] = [join(stateDir, LOG_FILE), join(stateDir, 'has-log')];
  const isWitnessed = existsSync(witness);
  const refuseIfBegun = (state: string) => {
    if (!wasBegun) return;
    throw new AssayError('log-lost', `The log, ${path}, is ${state}.`, {
      hint: `If you moved it, put it back, with its -wal file. If not, ${HOW_TO_RESTORE}`,
    });
  };
  const wasBegun = isWitnessed || store.digests().length > 0;
  // Asked before SQLite opens it, which would make the file and throw its write-ahead log away.
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (!size) refuseIfBegun(size === 0 ? 'empty' : 'missing');
  const log = new Log(path, () => refuseIfBegun('empty'));
  if (!isWitnessed) writeFileSync(witness, '');
  return log;
}
