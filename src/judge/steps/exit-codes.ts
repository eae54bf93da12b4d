import type { Reason } from '../../kernel/reason.ts';
import type { Trial } from '../run/checker.ts';
import type { Run } from '../run/results.ts';
import type { JudgedChange } from './change.ts';
import { breakdowns } from './regressions.ts';

interface ByExitCodes {
  reasons: Reason[];
  runs: Run[];
  /** Where no check has a runner: the run that held-out tests are added to. */
  ground?: Trial;
  oldFormFails?: boolean;
}

/** Runs the checks that have no runner, on the exact tree. */
export async function checkByExitCodes(change: JudgedChange): Promise<ByExitCodes> {
  const { checker, baseline, edits } = change;
  const checks = checker.policy.check.filter(({ runner }) => !runner);
  const exact = await checker.run({ git: change.exact }, checks);
  const { results } = exact;
  const reasons = breakdowns(checker, baseline.results, results);
  if (reasons.length > 0 || checker.suites.length > 0) return { reasons, runs: results.runs };

  // These checks are all the tests there are, so they too must pass without the agent's test files.
  const authored = await checker.run({ git: change.authored }, checks);
  const old = breakdowns(checker, baseline.results, authored.results);
  const unexcused = edits.length > 0 ? [] : old;
  return {
    reasons: unexcused.map((reason) => ({ ...reason, message: `Without the change's test files: ${reason.message}` })),
    runs: results.runs,
    ground: old.length > 0 ? exact : authored,
    oldFormFails: old.length > 0,
  };
}
