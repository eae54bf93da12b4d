// A task's tree has one more full run to come, as it would land. For a task that works alone, that begins early.

import { likelyToLand } from '../exam/land.ts';
import type { Judging, StepResult } from '../loop.ts';
import { isWorthOverlap, runAhead } from '../run/ahead.ts';
import type { JudgedChange } from './change.ts';
import { breakdowns, newFailures } from './regressions.ts';

type Known = Judging & { change: JudgedChange };

export async function beginLastRun({ change }: Known): Promise<StepResult & Partial<Known>> {
  const { submission, baseline, authored } = change;
  if (submission.mayDefer !== false || !isWorthOverlap(baseline)) return { findings: {} };
  const git = await likelyToLand(change);
  if (git === authored) return { findings: {} };
  const { checker, ahead } = runAhead(change.checker, git, baseline);
  return { findings: {}, checker, ahead, change: { ...change, checker } };
}

/** The merge queue finds it in the cache, and judges it there. */
export async function keepLastRun({ checker, change, ahead }: Known): Promise<StepResult> {
  const { baseline, report, submission } = change;
  const trial = submission.exam?.tests.length ? undefined : await ahead?.trial();
  if (!trial) return { findings: {} };
  const [before, now] = [baseline.results, trial.results];
  if ([...breakdowns(checker, before, now), ...newFailures(before, now, report.moved)].length === 0)
    checker.keep(trial);
  return { findings: {} };
}
