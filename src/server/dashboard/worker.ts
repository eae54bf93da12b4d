import type { Door, WaveReport } from '../../assay.ts';
import type { Reason } from '../../kernel/reason.ts';
import { AssayError } from '../../util/errors.ts';
import { type ErrorReply, failureOf } from '../failure.ts';

type Failure = ErrorReply & { reasons?: Reason[] };

/** Why a wave ended by itself, and when. */
export type WaveStop = Failure & { time: string };

export interface QueueState {
  /** Who would take a task that was added now: this server, or a wave in another process. */
  workedBy: 'server' | 'wave' | null;
  /** A wave is at work on the tasks that it was given, as that of `assay do` is. */
  isPartlyWorked?: boolean;
  stop?: WaveStop;
}

/** The waves that the server runs for one project. */
export class ServedWaves {
  #watching: { controller: AbortController; ended: Promise<void> } | undefined;
  #stop: WaveStop | undefined;

  constructor(
    private readonly assay: Door,
    private readonly tell: (text: string) => void,
  ) {}

  async state(): Promise<QueueState> {
    if (this.#watching) return { workedBy: 'server' };
    const reach = await this.assay.internal.reachOfWaves();
    if (reach !== 'all') return { workedBy: null, isPartlyWorked: reach === 'some', stop: this.#stop };
    this.#stop = undefined;
    return { workedBy: 'wave' };
  }

  /** As `assay wave --watch` does. */
  start(): void {
    if (this.#watching) return;
    const controller = new AbortController();
    const ended = this.assay.waves
      .run({
        watch: true,
        signal: controller.signal,
        onProgress: (progress) => progress.kind === 'notice' && this.tell(progress.text),
      })
      .then(errorIn, failureOf)
      .then((failure) => {
        [this.#watching, this.#stop] = [undefined, undefined];
        if (failure) this.#stopped(failure);
      });
    this.#watching = { controller, ended };
  }

  /** For what no wave may run beside. One that was running, or had stopped, starts again afterwards. */
  async whileStopped<T>(body: () => Promise<T>): Promise<T> {
    const wasWanted = this.#watching ?? this.#stop;
    this.#watching?.controller.abort();
    await this.#watching?.ended;
    return body().finally(() => wasWanted && this.start());
  }

  /** Lands a task in the background, unless the watching wave will. With a lane, it first judges what was handed in. */
  async landSoon(task: string, { lanes = 0 } = {}): Promise<void> {
    if (this.#watching) return;
    // What goes wrong once the wave has begun is recorded on the task.
    await this.assay.waves.run({ only: [task], lanes }).catch((error) => this.#stopped(failureOf(error)));
  }

  /** A watching wave tries a blocked task only now and then, so this runs one of its own. */
  async landNow(id: string): Promise<void> {
    const { tasks, stop } = await this.assay.waves.run({ only: [id], lanes: 0 });
    if (stop?.cause === 'halted') throw new AssayError('wrong-state', 'Nothing lands while work is halted.');
    const { state, why = '' } = tasks.find((task) => task.id === id) ?? {};
    if (state === 'admitted') throw new AssayError('wrong-state', `It still cannot land. ${why}`);
  }

  #stopped(failure: Failure): void {
    this.#stop = { ...failure, time: new Date().toISOString() };
    this.tell(`The wave stopped. ${failure.error} The page can start it again.`);
  }
}

function errorIn({ stop }: WaveReport): Failure | undefined {
  const reasons = stop?.cause === 'error' ? stop.reasons : [];
  const [first] = reasons;
  return first && { error: first.message, code: first.code, reasons };
}
