// Every limit is measured here, by a clock that stands still while this process is stopped or the machine sleeps.
export const DAY_MS = 24 * 60 * 60 * 1000;
const TICK_MS = 100;
/** A timer that is set for longer than it can count fires at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;
const SHORTEST_PAUSE_MS = 1000;
const PAUSES_KEPT = 1000;

let ran = 0;
let last: { steady: number; cpu: number; date: number } | undefined;
const pauses: { ended: number; ms: number }[] = [];
/** Each timer that still waits. */
const pending = new Set<NodeJS.Timeout>();
const polls = new Set<() => void>();
let ticker: NodeJS.Timeout | undefined;
let stopClock = () => {};
let libraryCalls = 0;

/**
 * Calls back ten times a second, until the function that it returns is called. It does not keep the process alive.
 * All share one timer, since waking costs more than most of them do.
 */
export function poll(look: () => void): () => void {
  polls.add(look);
  ticker ??= setInterval(() => {
    for (const each of polls) each();
  }, TICK_MS).unref();
  return () => {
    if (!polls.delete(look) || polls.size > 0) return;
    clearInterval(ticker);
    ticker = undefined;
  };
}

/**
 * Milliseconds in which this process ran. The clock is read at every tick, so a longer gap was a pause,
 * but for the processor time that was used in it: a busy event loop stretches no limit.
 */
export function runningMs(): number {
  const { user, system } = process.cpuUsage();
  const now = { steady: performance.now(), cpu: (user + system) / 1000, date: Date.now() };
  if (last) {
    const counted = Math.min(now.steady - last.steady, now.cpu - last.cpu + 2 * TICK_MS);
    const ms = now.date - last.date - counted;
    if (ms >= SHORTEST_PAUSE_MS && pauses.push({ ended: now.date, ms }) > PAUSES_KEPT) pauses.shift();
    ran += counted;
  } else stopClock = poll(runningMs);
  last = now;
  return ran;
}

/** For each call of the library. When the last has ended, no timer of Assay's is left in the caller's process. */
export async function withClock<T>(call: () => Promise<T>): Promise<T> {
  libraryCalls++;
  try {
    return await call();
  } finally {
    if (--libraryCalls === 0) {
      for (const timeout of pending) clearTimeout(timeout);
      pending.clear();
      stopClock();
      last = undefined;
    }
  }
}

/** The time since a date, such as a file's, less the pauses that this process has been through. */
export function runningMsSince(date: number): number {
  runningMs();
  return pauses.reduce((left, { ended, ms }) => left - Math.max(0, Math.min(ms, ended - date)), Date.now() - date);
}

/** Calls back once the process has run for so long. It does not keep the process alive. */
export class Timer {
  readonly #ms: number;
  readonly #onDue: () => void;
  #started = runningMs();
  #timeout: NodeJS.Timeout | undefined;

  constructor(seconds: number, onDue: () => void) {
    this.#ms = seconds * 1000;
    this.#onDue = onDue;
    this.#wait(this.#ms);
  }

  restart(): void {
    this.#started = runningMs();
  }

  postpone(seconds: number): void {
    this.#started += seconds * 1000;
  }

  clear(): void {
    clearTimeout(this.#timeout);
    if (this.#timeout) pending.delete(this.#timeout);
  }

  #wait(ms: number): void {
    const look = () => {
      this.clear();
      const left = this.#started + this.#ms - runningMs();
      if (left > 0) this.#wait(left);
      else this.#onDue();
    };
    this.#timeout = setTimeout(look, Math.min(Math.ceil(ms), LONGEST_DELAY_MS)).unref();
    pending.add(this.#timeout);
  }
}

export function timeLimit(seconds: number): AbortSignal {
  const controller = new AbortController();
  new Timer(seconds, () => controller.abort(new DOMException('It ran out of time.', 'TimeoutError')));
  return controller.signal;
}
