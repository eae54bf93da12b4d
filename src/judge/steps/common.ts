// Short steps that more than one kind of verdict takes.

import { refusal } from '../../kernel/reason.ts';
import { measureBase } from '../baseline.ts';
import type { Judging, StepResult } from '../loop.ts';
import type { Trial } from '../run/checker.ts';
import { knowing } from '../run/checker.ts';
import { SetupFailed } from '../setup/install.ts';
import { prepare } from '../setup/services.ts';

export async function measureBaseline({ checker }: Judging) {
  const { reasons, results } = await measureBase(checker);
  const baseline = { tree: { git: checker.tree }, results };
  return { findings: { baseline: { reasons } }, baseline, checker: knowing(checker, baseline) };
}

/** The base's setup has worked, so where this one fails, the change's manifests or migrations are at fault. */
export async function setUp({ checker, candidate }: Judging): Promise<StepResult> {
  try {
    await prepare(checker, await checker.without(candidate, checker.isHidden));
    return { findings: {} };
  } catch (error) {
    if (!(error instanceof SetupFailed)) throw error;
    return { findings: { checks: { reasons: [refusal('setup-failed', error.message, error)] } } };
  }
}

export async function judgeModules({ checker: { context, commit, policy }, candidate }: Judging): Promise<StepResult> {
  const reasons = await context.judgeModules({ base: commit, candidate, policy }, context);
  return { findings: reasons ? { modules: { reasons } } : {} };
}

/** The last step: what has run in full on this very tree is the baseline once it lands. */
export function keepRuns({ checker, reusable }: Judging & { reusable: Trial }): StepResult {
  checker.keep(reusable);
  return { findings: {} };
}
