/** `error`: nothing could be judged, and no attempt is spent. */
export type Outcome = 'admitted' | 'refused' | 'needs-approval' | 'error';

/** Why something was not admitted. */
export interface Reason {
  /** Stable, and listed in the docs. */
  code: string;
  /** What this reason alone leads to. */
  outcome: Exclude<Outcome, 'admitted'>;
  /** `person` marks anything drawn from held-out tests: their names, text or output. */
  audience: 'anyone' | 'person';
  /** One sentence. */
  message: string;
  where?: { file?: string; line?: number; test?: string };
  /** Evidence, such as a test's output or the lines that need approval. */
  detail?: string;
  /** For what may be a secret: a hash of each text that was found, by which a later scan knows that it was approved. */
  fingerprints?: string[];
}

type ReasonDetails = Pick<Reason, 'where' | 'detail'>;

export function refusal(code: string, message: string, { where, detail }: ReasonDetails = {}): Reason {
  return { code, outcome: 'refused', audience: 'anyone', message, ...(where && { where }), ...(detail && { detail }) };
}

export function approval(code: string, message: string, place?: ReasonDetails): Reason {
  return { ...refusal(code, message, place), outcome: 'needs-approval' };
}

export function errorReason(code: string, message: string, place?: ReasonDetails): Reason {
  return { ...refusal(code, message, place), outcome: 'error' };
}

/** Marks what was drawn from a run that held held-out tests. */
export function forPerson(reasons: Reason[]): Reason[] {
  return reasons.map((reason) => ({ ...reason, audience: 'person' }));
}

const HELDOUT_FAILED = { code: 'heldout-failed', audience: 'anyone', message: 'Held-out tests failed.' } as const;

/** The one filter for held-out detail. Whatever goes to an agent, or into a log row, passes through it. */
export function forAgent(reasons: readonly Reason[]): Reason[] {
  const visible = reasons.filter((reason) => reason.audience === 'anyone');
  const hidden = outcomeOf(reasons.filter((reason) => reason.audience !== 'anyone'));
  return hidden === 'admitted' ? visible : [...visible, { ...HELDOUT_FAILED, outcome: hidden }];
}

export function outcomeOf(reasons: readonly Reason[]): Outcome {
  const worstFirst = ['error', 'refused', 'needs-approval'] as const;
  return worstFirst.find((outcome) => reasons.some((reason) => reason.outcome === outcome)) ?? 'admitted';
}

/** Findings as an agent reads them in its next brief. */
export function describeForAgent(reasons: readonly Reason[]): string {
  return forAgent(reasons)
    .map(({ code, message, detail }) => `- [${code}] ${message}${detail ? `\n${detail.replace(/^/gm, '    ')}` : ''}`)
    .join('\n');
}
