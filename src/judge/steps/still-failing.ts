// A test that fails before and after a change guards nothing, so a person must have accepted that.
import type { TreeId } from '../../kernel/git/repository.ts';
import { diffTrees } from '../../kernel/git/trees.ts';
import { approval, type Reason } from '../../kernel/reason.ts';
import type { Move } from '../../rules/report.ts';
import type { Judging, StepResult } from '../loop.ts';
import type { Trial } from '../run/checker.ts';
import { type FileFailure, labelOf, type Results, type Test } from '../run/results.ts';
import { unknownFailures } from './known.ts';
import { failsAlike, outOfReach } from './reach.ts';

/** The label of the failure that a reason asks a person to accept, if it is such a reason. */
export function failureIn({ code, where }: Reason): string | undefined {
  return code === 'still-failing' ? labelOf({ file: where?.file ?? '', name: where?.test }) : undefined;
}

interface AfterChange extends Judging {
  baseline: Trial;
  /** Every check's results on the changed tree, and the files that moved. */
  after: { tree: TreeId; results: Results; moved: Move[]; accepted?: string[] };
}

export async function checkStillFailing({
  checker,
  baseline: { results: baseline },
  after,
}: AfterChange): Promise<StepResult> {
  const { tree, results, moved, accepted = [] } = after;
  const unknown = unknownFailures(checker.policy, baseline.runs);
  if (unknown.length === 0) return { findings: {} };
  const changes = await diffTrees(checker.repository, checker.tree, tree);
  const left = unknown.flatMap((before) => {
    const file = moved.find(({ from }) => from === before.file)?.to ?? before.file;
    const now = fateOf({ ...before, file }, results);
    // To drop or skip a test openly needs an approval of its own.
    const isDropped = now === 'silenced' && changes.some(({ path }) => path === file);
    return now === 'mended' || isDropped ? [] : { before, now, label: labelOf(before) };
  });
  const open = left.filter(({ label }) => !accepted.includes(label));
  const mayExcuse = open.length > 0 && baseline.tests.some(({ status }) => status === 'passed');
  const isBeyond = mayExcuse ? await outOfReach(checker, tree, changes) : () => false;
  const excused = open.filter(
    ({ before, now }) => now !== 'silenced' && failsAlike(before.message, now.message) && isBeyond(now.file),
  );
  const notes = left.map((one) => {
    const why = excused.includes(one) ? "out of the change's reach" : open.includes(one) ? '' : 'accepted';
    return why ? `${one.label} (${why})` : one.label;
  });
  const reasons = open.filter((one) => !excused.includes(one)).map(({ before }) => aboutFailure(before));
  const note = notes.length > 0 ? `failing on the base, and not mended: ${notes.join(', ')}` : undefined;
  return { findings: { baseline: { reasons, note } } };
}

function fateOf(failure: Test | FileFailure, results: Results): Test | FileFailure | 'mended' | 'silenced' {
  if (!('name' in failure)) {
    return results.of(failure.check)?.faults.find(({ file }) => file === failure.file) ?? 'mended';
  }
  const now = results.find(failure);
  if (now?.status === 'failed') return now;
  return now?.status === 'passed' ? 'mended' : 'silenced';
}

function aboutFailure(failure: Test | FileFailure): Reason {
  const where = { ...(failure.file && { file: failure.file }), ...('name' in failure && { test: failure.name }) };
  const what = `${labelOf(failure)} failed before the change and still fails, so it cannot show whether the change breaks something`;
  return approval('still-failing', `${what}. Fix it, or run \`assay accept\`.`, { where, detail: failure.message });
}
