import type { Task } from '../tasks/task.ts';
import { remembered } from '../util/collections.ts';

const SOONEST_MS = 500;
const LATEST_MS = 30_000;
const SETBACKS_SAT_OUT = 3;
const LONGEST_REST_MS = 30 * 60_000;

/** When a wave next looks at each pull request, and when it stops waiting. None of it outlives the wave. */
export class Schedule {
  readonly #next = new Map<string, number>();
  readonly #firstSeen = new Map<string, number>();
  readonly #setbacks = new Map<string, { inARow: number; until: number }>();

  /** Undefined where the wave has no reason to stay for it. */
  nextLook(id: string): number | undefined {
    return this.#next.get(id);
  }

  forget(id: string): void {
    this.#next.delete(id);
  }

  isResting(id: string): boolean {
    return (this.#setbacks.get(id)?.until ?? 0) > Date.now();
  }

  /** Each setback in a row doubles the rest. `until` is the end of a rate limit. */
  afterSetback(id: string, waitMs: number, until = 0): void {
    const inARow = (this.#setbacks.get(id)?.inARow ?? 0) + 1;
    const end = Math.max(until, Date.now() + Math.min(SOONEST_MS * 2 ** inARow, LONGEST_REST_MS));
    this.#setbacks.set(id, { inARow, until: end });
    if (inARow <= SETBACKS_SAT_OUT && until <= Date.now() + waitMs) this.#next.set(id, end);
  }

  /** The wave stays for what moves without a person, and looks less often the longer that takes. */
  afterLook({ id, state, pull }: Task, waitMs: number): void {
    const now = Date.now();
    this.#setbacks.delete(id);
    if (state !== 'admitted' || !pull || !['checking', 'queued'].includes(pull.state)) return;
    const key = `${id} ${pull.head}`;
    const waited = now - remembered(this.#firstSeen, key, () => now);
    if (waited < waitMs) this.#next.set(id, now + Math.min(Math.max(waited / 4, SOONEST_MS), LATEST_MS));
  }
}
