import type { Pause } from '../../agents/oversight/pauses.ts';
import type { Reason } from '../../kernel/reason.ts';
import type { Task } from '../../tasks/task.ts';
import type { Stop } from './progress.ts';
import type { WorkResult } from './work.ts';

const MAX_ERRORS_IN_A_ROW = 3;
const MAX_PAUSES_IN_A_ROW = 3;
const LONGEST_WAIT_MS = 5 * 60_000;
const WATCH_RETRY_MS = 15_000;

/** What one wave has put up with so far, and when it has had enough. None of it outlives the wave. */
export class Backoff {
  readonly #errorsOf = new Map<string, number>();
  readonly #aside = new Map<string, { since: string; restMs: number; until: number }>();
  readonly #pausesWaitedFor = new Set<string>();
  readonly #blocked = new Set<string>();
  #errorsInARow = 0;
  /** Once set, no more lanes start. */
  stop: Extract<Stop, { cause: 'error' }> | undefined;

  constructor(private readonly watching: boolean) {}

  saw(task: Task, result: WorkResult): void {
    if (result.kind === 'judged') {
      this.#errorsInARow = 0;
      this.#pausesWaitedFor.clear();
      this.#blocked.delete(task.id);
    } else if (result.kind === 'released' && result.blocked) {
      // An attempt keeps its base's policy, so it can meet a limit or a pause that the wave does not see.
      if (this.#blocked.has(task.id)) this.putAside(task);
      this.#blocked.add(task.id);
    } else if (result.kind === 'error') {
      this.#errorsOf.set(task.id, (this.#errorsOf.get(task.id) ?? 0) + 1);
      if (result.lasting) this.putAside(task);
      this.sawError(result.reasons, result.inBase ?? false);
    }
  }

  sawError(reasons: Reason[], inBase: boolean): void {
    if (inBase) this.stop ??= { cause: 'error', reasons };
    else if (++this.#errorsInARow >= MAX_ERRORS_IN_A_ROW)
      this.stop ??= { cause: 'error', reasons, inARow: this.#errorsInARow };
  }

  /** Leaves a task alone until its state changes. A watching wave also tries it again, less and less often. */
  putAside({ id, since }: Task): void {
    const before = this.#aside.get(id);
    const restMs = before?.since === since ? Math.min(2 * before.restMs, LONGEST_WAIT_MS) : WATCH_RETRY_MS;
    this.#aside.set(id, { since, restMs, until: this.watching ? Date.now() + restMs : Infinity });
  }

  allows({ id, since }: Task): boolean {
    const aside = this.#aside.get(id);
    return aside?.since !== since || Date.now() > aside.until;
  }

  /** Tasks that met an error go last, so that one of them cannot stop the wave before the others have had a turn. */
  inOrder(tasks: Task[]): Task[] {
    const errors = ({ id }: Task) => this.#errorsOf.get(id) ?? 0;
    return tasks.filter((task) => this.allows(task)).sort((a, b) => errors(a) - errors(b));
  }

  /** A short pause is sat out, a few times. For a long one the wave ends and says until when. */
  waitsFor(pauses: Pause[]): boolean {
    const soon = pauses.filter(
      ({ cause, until }) => cause !== 'login' && Date.parse(until) - Date.now() <= LONGEST_WAIT_MS,
    );
    for (const { agent, until } of soon) this.#pausesWaitedFor.add(agent + until);
    return soon.length > 0 && this.#pausesWaitedFor.size <= MAX_PAUSES_IN_A_ROW;
  }
}
