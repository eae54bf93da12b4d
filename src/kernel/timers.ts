export const DAY_MS = 24 * 60 * 60 * 1000;
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** A timer that is set for longer than it can count fires at once. */
export function timerDelay(seconds: number): number {
  return Math.min(Math.ceil(seconds * 1000), LONGEST_DELAY_MS);
}

export function timeLimit(seconds: number): AbortSignal {
  return AbortSignal.timeout(timerDelay(seconds));
}
