// Small faults are put into the lines that the change added, to see how many its tests notice.
import { approval, refusal } from '../../kernel/reason.ts';
import type { Strength } from '../../kernel/receipts/evidence.ts';
import { describeStrength, describeSurvivor } from '../../kernel/strength.ts';
import { VERSION } from '../../kernel/version.ts';
import { errorCode } from '../../util/errors.ts';
import type { Judging, StepResult } from '../loop.ts';
import type { Trial } from '../run/checker.ts';
import { tryMutants } from '../strength/measure.ts';
import { planMutants } from '../strength/plan.ts';
import type { JudgedChange } from './change.ts';
import type { Checked } from './checks.ts';
import { type Finding, skipped, unavailable } from './evidence.ts';

/** The least time for mutants: this many suites, within these seconds. A gate needs a larger sample than a report does. */
const FLOOR = { suites: 8, seconds: 5, gatedSeconds: 30 };

type Known = Judging & { change: JudgedChange; checked: Checked; landing?: Trial };

export async function measureStrength(known: Known): Promise<StepResult> {
  const { checker, change, findings } = known;
  const least = checker.policy.gates.min_strength;
  const only = (strength: Finding) => ({ findings: { strength } });
  // A person may yet approve work that fails its exam, so a gate is measured even then.
  if (least === undefined && findings.exam?.reasons.length) return only(skipped('the work fails its exam'));
  if (change.submission.proof === 'none' && least === undefined) return only(skipped('no min_strength is set'));

  const strength = await strengthOf(known, Boolean(least)).catch((error) => {
    checker.context.signal?.throwIfAborted();
    // An error's message could quote a run.
    return `the mutants could not be run (${errorCode(error) ?? 'an internal fault'})`;
  });
  if (!strength) return only(skipped('the change adds no line that can be mutated'));
  if (typeof strength !== 'string') return { ...only(findingOf(strength, least)), strength };
  const message = `[gates] min_strength is set, and the tests' strength is not known: ${strength}.`;
  return only({ ...unavailable(strength), reasons: least ? [approval('strength-unknown', message)] : [] });
}

/** Undefined where there is no mutant. A string says why there is no score. */
async function strengthOf({ checker, change, checked, landing }: Known, isGated: boolean) {
  const whole = landing ?? { tree: { git: change.exact }, results: checked.counted };
  const { policy, machine, stamps, context } = checker;
  const trees = [checker.baseTree, change.start, change.exact, whole.tree];
  const key = { strength: VERSION, trees, policy: policy.digest, machine, stamps };
  const cached = context.cache.memo.get<Strength | string>(key);
  if (cached) return cached;

  const mutants = await planMutants(change);
  if (typeof mutants === 'string') return mutants;
  if (mutants.length === 0) return undefined;
  if (!whole.results.tests.some(({ status }) => status === 'passed')) return 'no check reports a test that passes';
  context.onStep?.('strength');
  const { seconds } = whole.results;
  const floor = isGated ? FLOOR.gatedSeconds : Math.min(FLOOR.seconds, FLOOR.suites * seconds);
  const strength = await tryMutants(checker, whole, mutants, floor);
  const score =
    strength.caught + strength.survivors.length > 0 ? strength : 'no mutant that was tried builds and loads';
  context.cache.memo.set(key, score);
  return score;
}

function findingOf(strength: Strength, least = 0): Finding {
  const { caught, survivors } = strength;
  const note = describeStrength(strength);
  if (caught / (caught + survivors.length) >= least) return { reasons: [], note };
  const message = `The tests are too weak: ${note}, and [gates] min_strength asks for ${least} of those tried.`;
  return { reasons: [refusal('weak-tests', message, { detail: survivors.map(describeSurvivor).join('\n') })], note };
}
