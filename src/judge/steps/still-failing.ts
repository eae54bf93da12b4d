// A test that fails before and after a change guards nothing, so a person must have accepted that.
import type { TreeId } from '../../kernel/git/repository.ts';
import { diffTrees } from '../../kernel/git/trees.ts';
import { approval, type Reason } from '../../kernel/reason.ts';
import type { Move } from '../../rules/report.ts';
import type { Checker } from '../run/checker.ts';
import { type FileFailure, labelOf, type Results, type Test } from '../run/results.ts';
import type { Finding } from './evidence.ts';
import { unknownFailures } from './known.ts';
import { failsAlike, outOfReach } from './reach.ts';

export interface AfterChange {
  tree: TreeId;
  /** Of every check, on that tree. */
  results: Results;
  moved: Move[];
  accepted?: string[];
}

/** The label of the failure that a reason asks a person to accept, if it is such a reason. */
export function failureIn({ code, where }: Reason): string | undefined {
  return code === 'still-failing' ? labelOf({ file: where?.file ?? '', name: where?.test }) : undefined;
}

export async function checkStillFailing(checker: Checker, baseline: Results, after: AfterChange): Promise<Finding> {
  const { tree, results, moved, accepted = [] } = after;
  const unknown = unknownFailures(checker.policy, baseline.runs);
  if (unknown.length === 0) return { reasons: [] };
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
  return {
    reasons: open.filter((one) => !excused.includes(one)).map(({ before }) => aboutFailure(before)),
    ...(notes.length > 0 && { note: `failing on the base, and not mended: ${notes.join(', ')}` }),
  };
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
  const what = `${labelOf(failure)} fails on the base and still does not pass, so it cannot tell if the change breaks what it guards`;
  return approval('still-failing', `${what}: mend it, or run \`assay accept\`.`, { where, detail: failure.message });
}
