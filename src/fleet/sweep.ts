import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import type { Digest } from '../kernel/digest.ts';
import { COPY_FILE } from '../kernel/log/copy.ts';
import type { Project } from '../kernel/project.ts';
import type { Task } from '../tasks/task.ts';
import { entriesOf, isOlder } from '../util/ages.ts';
import { piecesOf } from '../util/pieces.ts';

const DIGEST_LENGTH = 64;

/**
 * Keeps whatever the log, a copy of it or a cached result names, and whatever those name in turn.
 * Where one of them cannot be read, nobody knows what it named, so this throws and removes nothing.
 */
export function sweepStore({ stateDir, store, log, memo }: Project, kept: Task[], expired: Task[]): number {
  const [current, outdated] = [transcriptsOf(kept), transcriptsOf(expired)];
  for (const digest of current) outdated.delete(digest);
  for (const digest of kept.flatMap(({ tests, heldout }) => [tests, heldout])) {
    if (digest && !store.has(digest)) throw store.damaged(digest);
  }

  const unnamed = new Set<string>(store.digests());
  const pending: Digest[] = [];
  const mark = (text: string, except?: Set<Digest>) => {
    for (const [digest] of text.matchAll(/[0-9a-f]{64}/g) as Iterable<[Digest]>) {
      if (!except?.has(digest) && unnamed.delete(digest)) pending.push(digest);
    }
  };
  const markFile = (path: string, except?: Set<Digest>) => {
    const hash = createHash('sha256');
    let text = '';
    for (const piece of piecesOf(path)) {
      hash.update(piece);
      text = text.slice(-DIGEST_LENGTH) + piece.toString('latin1');
      mark(text, except);
    }
    return hash.digest('hex');
  };
  // Only these rows name a transcript. Elsewhere its digest is a file with the same bytes, such as an empty one.
  for (const line of log.lines())
    mark(line, /"type":"(task\.(lane-ended|examined)|incident\.recorded)"/.test(line) ? outdated : undefined);
  for (const path of entriesOf(stateDir)) if (basename(path).startsWith(COPY_FILE)) markFile(path, outdated);
  for (const path of entriesOf(memo.folder)) markFile(path);
  for (const digest of pending) {
    // A transcript names nothing, and may be huge.
    if (!current.has(digest) && markFile(store.pathOf(digest)) !== digest) throw store.damaged(digest);
  }

  // A new object may be about to be named by a row that is not written yet.
  const paths = [...unnamed].map((digest) => store.pathOf(digest as Digest)).filter((path) => isOlder(path, 1));
  for (const path of paths) rmSync(path, { force: true });
  return paths.length;
}

function transcriptsOf(tasks: Task[]): Set<Digest> {
  const lanes = tasks.flatMap(({ attempts, examinations = [] }) => [
    ...attempts.map(({ lane }) => lane),
    ...examinations,
  ]);
  return new Set(lanes.flatMap((lane) => lane?.transcript ?? []));
}
