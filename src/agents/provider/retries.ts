const LONGEST_STEP_SECONDS = 30;
/** Grows with each try, so that a provider which always says "try again now" is not flooded. */
const LEAST_STEP_SECONDS = 0.01;

/** How long to wait after each failure in a row, and when to stop. */
export class Retries {
  #tries = 0;
  #waited = 0;

  /** Undefined if the waits would come to more than `mostSeconds`. `until` is when the provider said to come back. */
  nextWait(until: string | undefined, mostSeconds: number): number | undefined {
    // By chance, so that lanes which failed together do not come back together.
    const step = Math.min(2 ** this.#tries, LONGEST_STEP_SECONDS) * (1 - Math.random() / 4);
    const seconds = Math.max(
      until ? (Date.parse(until) - Date.now()) / 1000 : step,
      ++this.#tries * LEAST_STEP_SECONDS,
    );
    if (this.#waited + seconds > mostSeconds) return undefined;
    this.#waited += seconds;
    return seconds;
  }
}
