import { forAgent, type Outcome, type Reason } from '../kernel/reason.ts';

export interface Judgement {
  outcome: Outcome;
  reasons: Reason[];
}

export interface JudgedProposal<P, J extends Judgement> {
  proposal: P;
  judgement: J;
}

export interface Budget {
  attempts: number;
  signal?: AbortSignal;
}

/**
 * The loop behind tasks, modules and repairs: propose, judge, and after a refusal start afresh.
 * A proposer is shown each refused proposal with its visible findings, and returns undefined when it has no more to offer.
 * The last attempt returned is the one that decided.
 */
export async function attempt<P, J extends Judgement>(
  propose: (refused: { proposal: P; findings: Reason[] }[]) => Promise<P | undefined>,
  judge: (proposal: P) => Promise<J>,
  budget: Budget,
): Promise<JudgedProposal<P, J>[]> {
  const attempts: JudgedProposal<P, J>[] = [];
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
