import type { Strength } from '../../kernel/receipts/evidence.ts';
import { applyMutant } from '../../languages/shared/mutation.ts';
import { remembered } from '../../util/collections.ts';
import { runningMs } from '../../util/timers.ts';
import type { Checker, Trial } from '../run/checker.ts';
import { Results, type Run } from '../run/results.ts';
import type { PlannedMutant } from './plan.ts';
import { type Round, type Rounds, roundsFor } from './rounds.ts';
import { type RunMutated, withWorkbench } from './workbench.ts';

/** One that is `broken` did not build or load, and so is no mutant. */
type Fate = 'caught' | 'survived' | 'broken';

/** A mutant that is begun is followed to its end. Otherwise survivors, which take longest, would go uncounted. */
export function tryMutants(
  checker: Checker,
  whole: Trial,
  mutants: PlannedMutant[],
  floorSeconds: number,
): Promise<Strength> {
  return withWorkbench(checker, whole.tree, async (run) => {
    const [roundsOf, rounds] = [roundsFor(checker, whole), new Map<string, Rounds>()];
    const strength: Strength = { caught: 0, survivors: [], untried: mutants.length };
    const oneSuiteOn = runningMs() + 1000 * whole.results.seconds;
    let deadline: number | undefined;
    for (const mutant of mutants) {
      const { file, line, change } = mutant;
      const fate = await fateOf(
        mutant,
        remembered(rounds, file, () => roundsOf(file)),
        run,
      );
      strength.untried--;
      if (fate === 'caught') strength.caught++;
      if (fate === 'survived') strength.survivors.push({ file, line, change });
      // The first run fills the compiler's cache, which can take a whole suite's time, so the floor starts after it.
      deadline ??= Math.max(oneSuiteOn, runningMs() + 1000 * floorSeconds);
      if (runningMs() > deadline) break;
    }
    strength.survivors.sort((a, b) => a.file.localeCompare(b.file, 'en') || a.line - b.line);
    return strength;
  });
}

async function fateOf(mutant: PlannedMutant, rounds: Rounds, run: RunMutated): Promise<Fate> {
  const text = applyMutant(mutant.source, mutant);
  for (const next of rounds) {
    const round = await next();
    if (!round) continue;
    for (const check of round.checks) {
      const timeout = Math.min(check.timeout, Math.ceil(3 + 3 * (round.passed.of(check.name)?.seconds ?? 0)));
      const fate = fateIn(await run(round.tree, { ...check, timeout }, mutant.file, text), round);
      if (fate !== 'survived') return fate;
    }
  }
  return 'survived';
}

/** Only tests catch a mutant. A linter or a compiler in the same script does not. */
function fateIn(run: Run, { tests, passed }: Round): Fate {
  if (run.stage === 'build') return 'broken';
  if (run.ending.kind !== 'exited') return 'caught';
  const results = new Results([run]);
  const lost = tests.filter((test) => test.check === run.check && results.statusOf(test) !== 'passed');
  if (lost.some(({ file }) => results.files.has(file))) return 'caught';
  if (lost.length > 0) return 'broken';
  // Such as an error that is thrown after its test has ended.
  return run.faults.length > (passed.of(run.check)?.faults.length ?? 0) ? 'caught' : 'survived';
}
