// A test file that moves often has to change too. It is then read as an edit of the old file, at the old place.
import { posix } from 'node:path';
import type { Move } from '../../../rules/report.ts';
import { Results } from '../../run/results.ts';

/** Pairs each file that is gone with the new one that has most of its lines. Only the runs say whether that holds. */
export function likelyMoves(gone: Map<string, string>, arrived: Map<string, string>): Move[] {
  const linesOf = (text: string) => new Set(text.match(/\S.*\S/g));
  const free = new Map([...arrived].map(([path, text]) => [path, linesOf(text)]));
  return [...gone].flatMap(([from, text]) => {
    const lines = [...linesOf(text)];
    const [best] = [...free]
      .filter(([to]) => posix.extname(to) === posix.extname(from))
      .map(([to, own]) => ({ to, shared: lines.filter((line) => own.has(line)).length }))
      .sort((a, b) => b.shared - a.shared);
    return best?.shared && free.delete(best.to) ? { from, to: best.to } : [];
  });
}

export function atOldPlace(moves: Move[]) {
  const origins = new Map(moves.map(({ from, to }) => [to, from]));
  return <T extends { file: string }>(each: T): T => ({ ...each, file: origins.get(each.file) ?? each.file });
}

export function asIfUnmoved(results: Results, moves: Move[]): Results {
  const back = atOldPlace(moves);
  return new Results(results.runs.map((run) => ({ ...run, tests: run.tests.map(back), faults: run.faults.map(back) })));
}
