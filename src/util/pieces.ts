// Reading files that may be too large to hold. One that is missing reads as empty.

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { tolerating } from './errors.ts';

const PIECE_BYTES = 2 ** 22;

/** A negative `start` counts from the end. */
export function* piecesOf(path: string, start = 0): Generator<Buffer> {
  const file = tolerating(['ENOENT'], () => openSync(path, 'r'));
  if (file === undefined) return;
  try {
    const { size } = fstatSync(file);
    for (let at = start < 0 ? Math.max(0, size + start) : start; at < size; at += PIECE_BYTES) {
      const piece = Buffer.allocUnsafe(Math.min(PIECE_BYTES, size - at));
      yield piece.subarray(0, readSync(file, piece, 0, piece.length, at));
    }
  } finally {
    closeSync(file);
  }
}

export function tailOf(path: string, bytes: number): Buffer {
  return Buffer.concat([...piecesOf(path, -bytes)]);
}
