import { forAgent, type Outcome, type Reason } from '../kernel/reason.ts';

export interface Judgement {
  outcome: Outcome;
  reasons: Reason[];
}

/**
 * The loop behind modules, repairs and drafts: propose, judge, and after a refusal start afresh.
 * A proposer is shown each refused proposal with its visible findings, and returns undefined when it has no more to offer.
 * The last attempt returned is the one that decided.
 */
export async function attempt<P, J extends Judgement>(
  propose: (refused: { proposal: P; findings: Reason[] }[]) => Promise<P | undefined>,
  judge: (proposal: P) => Promise<J>,
  budget: { attempts: number; signal?: AbortSignal },
): Promise<{ proposal: P; judgement: J }[]> {
  const attempts: { proposal: P; judgement: J }[] = [];
  while (attempts.length < budget.attempts && !budget.signal?.aborted) {
    const proposal = await propose(
      attempts.map(({ proposal, judgement }) => ({ proposal, findings: forAgent(judgement.reasons) })),
    );
    if (proposal === undefined) break;
    const judgement = await judge(proposal);
    attempts.push({ proposal, judgement });
    if (judgement.outcome !== 'refused') break;
  }
  return attempts;
}
