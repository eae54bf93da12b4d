import type { AgentEvent, Usage } from '../../agents/agent.ts';
import { addUsage, NO_USAGE } from '../../agents/usage.ts';
import { AssayError } from '../../util/errors.ts';
import type { Blobs } from '../blobs.ts';
import type { Events, Progress } from '../protocol.ts';

const BEAT_MS = 1000;
const MOST_STARTS = 10;
/** Of a flood, the live view gets only the end. The transcript that comes with the reply is whole. */
const MOST_EVENTS = 200;

/** Tells the wave how a job is going. What an agent says goes among the blobs, and a heartbeat holds only its digest. */
export class Reporter {
  /** What workers that had this job before have spent on it. */
  readonly spentBefore: Usage;
  readonly #progress: Progress;
  readonly #timer: NodeJS.Timeout;
  #waiting: AgentEvent[] = [];
  #sending: Promise<void> | undefined;

  constructor(
    private readonly blobs: Blobs,
    earlier: Progress | undefined,
    heartbeat: (progress: Progress) => void,
  ) {
    this.#progress = { ...earlier };
    this.spentBefore = earlier?.usage ?? NO_USAGE;
    this.#timer = setInterval(() => {
      heartbeat(this.#progress);
      this.#sending ??= this.#send().finally(() => {
        this.#sending = undefined;
      });
    }, BEAT_MS);
  }

  /** Throws for a job that brings down every worker which starts it. */
  start(): void {
    const { starts = 0 } = this.#progress;
    if (starts >= MOST_STARTS) throw new AssayError('no-reply', `${starts} workers were lost while they did this job.`);
    this.#progress.starts = starts + 1;
  }

  step(step: string): void {
    this.#progress.step = step;
  }

  event(event: AgentEvent): void {
    if (event.kind === 'usage') this.#progress.usage = addUsage(this.spentBefore, event.usage);
    else if (this.#waiting.push(event) > MOST_EVENTS) this.#waiting.shift();
  }

  async last(): Promise<Progress> {
    await this.#sending;
    await this.#send();
    return this.#progress;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #send(): Promise<void> {
    const [events, earlier] = [this.#waiting, this.#progress.events];
    if (events.length === 0) return;
    this.#waiting = [];
    this.#progress.events = await this.blobs.putJson<Events>({ earlier, events }).catch(() => earlier);
  }
}
