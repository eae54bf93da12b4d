// Runs the old and the new form of the tests on the new code, and counts how often each old statement is reached.
import { addToGitTree, type Files } from '../../../kernel/tree.ts';
import { withProbes } from '../../../rules/edits/growth/probes.ts';
import type { SortedEdit } from '../../../rules/edits/growth/sort.ts';
import { openlyEdits } from '../../../rules/report.ts';
import { WORKDIR } from '../../../sandbox/grant.ts';
import { readAllLeft } from '../../../sandbox/left.ts';
import { withCheckFolder } from '../../run/check-folder.ts';
import { checksOf, hurried, narrowed } from '../../run/narrow.ts';
import { Results, type Run, type Test } from '../../run/results.ts';
import { runCheckIn } from '../../run/run-check.ts';
import { SetupFailed } from '../../setup/install.ts';
import type { JudgedChange } from '../change.ts';
import type { Checked } from '../checks.ts';
import { bothForms, type EditedFile } from './edited.ts';

const LOG = '.assay-reached';
const MAX_LOG_BYTES = 64 * 2 ** 20;

/**
 * How many old statements were reached, if the new form reaches each as often as the old one does.
 * `tests` are the old ones that these files bear on. `rewritten` has no old form to compare.
 */
export async function countReached(
  change: JudgedChange,
  checked: Checked,
  { files, tests, rewritten }: { files: EditedFile[]; tests: Test[]; rewritten: Set<SortedEdit> },
): Promise<number | undefined> {
  const { checker, report } = change;
  const holders = [...new Set(tests.map(({ file }) => file))];
  const [before, after] = await bothForms(
    change,
    holders.filter((path) => !files.some((file) => file.path === path)),
  );
  const all: EditedFile[] = [
    ...files,
    ...[...before].map(([path, old]) => ({ path, old, now: after.get(path) ?? '' })),
  ];

  const runForm = async (side: 'before' | 'after') => {
    const probed: Record<string, Files[string]> = {};
    for (const { path, old, now, code } of all) {
      const edits = code?.edits ?? [];
      const grown = edits.flatMap((edit) =>
        /grown|rows/.test(edit.kind) && edit.before && edit[side] ? { at: edit[side].at, key: edit.before.key } : [],
      );
      const without = edits.flatMap((edit) =>
        rewritten.has(edit) || edit.kind === 'unused'
          ? edit[side]
            ? [edit[side].at]
            : []
          : side === 'after'
            ? edit.added
            : [],
      );
      const made = await withProbes(path, side === 'before' ? old : now, { grown, without, log: `${WORKDIR}/${LOG}` });
      if (made) probed[path] = { digest: checker.context.store.put(made) };
    }
    const git = await addToGitTree(checker.context, side === 'before' ? change.authored : change.exact, probed);
    const tree = await narrowed(checker, { git }, holders);
    const counts = new Map<string, number>();
    const paths = [...(await checker.list(tree.git)).keys()];
    const runs: Run[] = [];
    for (const check of hurried(checksOf(checker, tests), checked.counted)) {
      await withCheckFolder(checker, tree, async (space) => {
        runs.push(await runCheckIn(checker, space, paths, check));
        const [log] = [readAllLeft(space.folder, [LOG], MAX_LOG_BYTES)].flat();
        for (const label of String(log?.content ?? '').match(/.+/g) ?? [])
          counts.set(label, (counts.get(label) ?? 0) + 1);
      }).catch((error) => {
        // A setup that compiles the tests may reject the probes. Then nothing was reached.
        if (!(error instanceof SetupFailed)) throw error;
      });
    }
    return { counts, results: new Results(runs) };
  };

  const [old, now] = await Promise.all([runForm('before'), runForm('after')]);
  // A probe may break a test, such as one that counts allocations. Then what follows in it goes unseen.
  const ranWhole = tests.every((test) =>
    old.results.statusOf(test) === 'passed' ? now.results.statusOf(test) !== 'failed' : !openlyEdits(report, test),
  );
  const isReached = [...old.counts].every(([label, count]) => (now.counts.get(label) ?? 0) >= count);
  return ranWhole && isReached && old.counts.size > 0 ? old.counts.size : undefined;
}
