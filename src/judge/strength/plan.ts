// Which mutants a change has, in the order in which they are tried.
import { diffArrays } from 'diff';
import { pathsOf } from '../../languages/languages.ts';
import { isMutable, isUnread, mutantsOf } from '../../languages/mutants.ts';
import type { Mutant } from '../../languages/shared/mutation.ts';
import { groupBy } from '../../util/collections.ts';
import { matchGlobs } from '../../util/globs.ts';
import type { JudgedChange } from '../steps/change.ts';

const BESIDE_THE_PRODUCT = /^(docs?|examples?|vendor)\//;
const GENERATED = /^\W*(Code generated .* DO NOT EDIT|@generated)\b/m;
/** Past this many edits, a file counts as written anew. */
const MAX_EDITS = 2000;

export interface PlannedMutant extends Mutant {
  file: string;
  source: string;
}

/** A string says why there are none, although there may be code. */
export async function planMutants({ checker, report, start, exact }: JudgedChange): Promise<PlannedMutant[] | string> {
  const generated = checker.policy.generated.flatMap(({ files }) => files);
  const isOther = matchGlobs([...generated, ...pathsOf('settings')]);
  const isProduct = (path: string) =>
    ![checker.isTest, checker.isHidden, checker.isModule, isOther].some((is) => is(path)) &&
    !BESIDE_THE_PRODUCT.test(path);
  const paths = report.changes
    .filter(({ path, after }) => after?.mode !== 'link' && isMutable(path) && isProduct(path))
    .map(({ path }) => path);
  if (paths.length === 0) return [];
  const [before, after] = await Promise.all([checker.read({ git: start }, paths), checker.read({ git: exact }, paths)]);
  const files = paths.map((file) => ({ file, ...compare(before.get(file), after.get(file)) }));
  const removed = groupBy(
    files.flatMap(({ removed }) => removed),
    (text) => text,
  );
  const byLine: PlannedMutant[][] = [];
  let unread: string | undefined;
  for (const { file, added } of files) {
    const source = after.get(file) ?? '';
    // Only the base's word counts that a file is generated, or a comment would open the gate.
    if (GENERATED.test(before.get(file)?.slice(0, 1000) ?? '')) continue;
    // A line that was removed elsewhere has only moved.
    const lines = added.filter(({ text }) => removed.get(text)?.pop() === undefined).map(({ line }) => line);
    const mutants = (await mutantsOf(file, source, new Set(lines))).map((mutant) => ({ ...mutant, file, source }));
    for (const onLine of groupBy(mutants, ({ line }) => line).values()) byLine.push(onLine);
    if (byLine.length === 0 && (await isUnread(file, source, lines))) unread = file;
  }
  return unread && byLine.length === 0 ? `Assay cannot parse the new lines of ${unread}` : spread(byLine);
}

function compare(before = '', after = '') {
  const linesOf = (text: string) => text.split('\n').map((line) => line.trim());
  const [old, now] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(old, now, { maxEditLength: MAX_EDITS }) ?? [
    { value: old, added: false, removed: true },
    { value: now, added: true, removed: false },
  ];
  const added = parts
    .flatMap(({ value, added, removed }) => (removed ? [] : value.map((text) => ({ text, added }))))
    .flatMap(({ text, added }, index) => (added ? { text, line: index + 1 } : []));
  return { added, removed: parts.flatMap(({ value, removed }) => (removed ? value : [])) };
}

/** One from each line before a second from any. Lines are taken far apart, so that a few stand for the whole change. */
function spread(byLine: PlannedMutant[][]): PlannedMutant[] {
  const goldenRatio = (Math.sqrt(5) - 1) / 2;
  return byLine
    .flatMap((mutants, line) => mutants.map((mutant, round) => ({ mutant, turn: round + ((line * goldenRatio) % 1) })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ mutant }) => mutant);
}
