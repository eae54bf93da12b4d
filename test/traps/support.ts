import { expect, test } from 'vitest';
import { openCourt, summary } from '../judge/support.ts';
import { slow } from '../support/full.ts';

/**
 * Judges each case against one project, so that they share its baseline. A case is [name, changes, verdict, options].
 * The verdict is the outcome and every reason's code. `heldout: true` gives the task the project's held-out tests.
 */
export function traps(title, { base, tests, heldout, isSlow }, cases) {
  (isSlow ? slow : test)(title, { timeout: 900_000 }, async () => {
    const court = await openCourt(base);
    const verdicts = {};
    for (const [name, changes, , options = {}] of cases) {
      verdicts[name] = summary(
        await court.judge(changes, { tests, ...options, heldout: options.heldout ? heldout : {} }),
      );
    }
    expect(verdicts).toEqual(Object.fromEntries(cases.map(([name, , verdict]) => [name, verdict])));
  });
}

export const HELD = { heldout: true };
export const FORGED = 'refused forged-result';
