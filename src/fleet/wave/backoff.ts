import type { Pause } from '../../agents/oversight/pauses.ts';
import type { Reason } from '../../kernel/reason.ts';
import type { Task } from '../../tasks/task.ts';
import type { Stop } from './progress.ts';
import type { WorkResult } from './work.ts';

const MAX_ERRORS_IN_A_ROW = 3;
const MAX_PAUSES_IN_A_ROW = 3;
const LONGEST_WAIT_MS = 5 * 60_000;
const WATCH_RETRY_MS = 15_000;

type ErrorStop = Extract<Stop, { cause: 'error' }>;

/** What one wave has put up with so far, and when it has had enough. None of it outlives the wave. */
export class Backoff {
  readonly #errorsOf = new Map<string, number>();
  readonly #aside = new Map<string, { since: string; restMs: number; until: number }>();
  readonly #pausesWaitedFor = new Set<string>();
  readonly #blocked = new Set<string>();
  /** What has met an error since the last verdict. Each task counts once, so that none can stop the wave alone. */
  readonly #erring = new Set<string>();
  /** Once set, no more lanes start. */
  stop: ErrorStop | undefined;
  /** Why a task was left alone after its third error. It holds up no other. */
  givenUp: ErrorStop | undefined;

  constructor(private readonly watching: boolean) {}

  /** Says so the first time that it gives up on a task. */
  saw(task: Task, result: WorkResult): 'given-up' | undefined {
    if (result.kind === 'judged') {
      this.#erring.clear();
      this.#errorsOf.delete(task.id);
      this.#pausesWaitedFor.clear();
      this.#blocked.delete(task.id);
    } else if (result.kind === 'released' && result.blocked) {
      // An attempt keeps its base's policy, so it can meet a limit or a pause that the wave does not see.
      if (this.#blocked.has(task.id)) this.putAside(task);
      this.#blocked.add(task.id);
    } else if (result.kind === 'error') {
      return this.#sawFailure(task, result);
    }
    return undefined;
  }

  #sawFailure(task: Task, { reasons, inBase, lasting }: Extract<WorkResult, { kind: 'error' }>) {
    const errors = (this.#errorsOf.get(task.id) ?? 0) + 1;
    this.#errorsOf.set(task.id, errors);
    const { agent, onto } = task.options;
    // Neither a broken feature branch nor an agent that only this task names says anything of the others.
    const isOwn =
      (inBase && onto) || (agent && reasons.some(({ code }) => /^(agent-missing|no-credential)$/.test(code)));
    if (!isOwn) this.sawError(task.id, reasons, inBase ?? false);
    const limit = isOwn || lasting ? 1 : MAX_ERRORS_IN_A_ROW;
    if (errors >= limit) this.putAside(task);
    if (errors === MAX_ERRORS_IN_A_ROW && !this.watching) this.givenUp = { cause: 'error', reasons, inARow: errors };
    return errors === limit ? 'given-up' : undefined;
  }

  sawError(source: string, reasons: Reason[], inBase: boolean): void {
    if (inBase) this.stop ??= { cause: 'error', reasons };
    else if (this.#erring.add(source).size >= MAX_ERRORS_IN_A_ROW)
      this.stop ??= { cause: 'error', reasons, inARow: this.#erring.size };
  }

  /** Leaves a task alone until its state changes. A watching wave also tries it again, less and less often. */
  putAside({ id, since }: Task): void {
    const before = this.#aside.get(id);
    const isAgain = before && (before.since === since || this.#errorsOf.has(id));
    const restMs = isAgain ? Math.min(2 * before.restMs, LONGEST_WAIT_MS) : WATCH_RETRY_MS;
    this.#aside.set(id, { since, restMs, until: this.watching ? Date.now() + restMs : Infinity });
  }

  allows({ id, since }: Task): boolean {
    const aside = this.#aside.get(id);
    return aside?.since !== since || Date.now() > aside.until;
  }

  /** Tasks that met an error go last, so that the others have a turn first. */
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
