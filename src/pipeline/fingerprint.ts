import { sha256 } from '../kernel/digest.ts';

/** The same for the same commitments, in any order. */
export function rootFingerprint(trace: readonly { commitment: string }[]): string {
  const commitments = trace.map(({ commitment }) => commitment).sort();
  return sha256(commitments.join('\n'));
}
