/** Lets a fixed number of jobs run at once, in the order that they came. */
export class Slots {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(readonly size: number) {
    this.#free = size;
  }

  async use<T>(job: () => Promise<T>): Promise<T> {
    if (this.#free-- <= 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await job();
    } finally {
      this.#free++;
      this.#waiting.shift()?.();
    }
  }
}

/** As Promise.all, but a failure is thrown only once every job has ended, so that none outlives its run. */
export async function allEnded(jobs: Promise<unknown>[]): Promise<void> {
  for (const job of await Promise.allSettled(jobs)) if (job.status === 'rejected') throw job.reason;
}
