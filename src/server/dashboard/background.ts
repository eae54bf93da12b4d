import type { Door } from '../../assay.ts';
import { type ErrorReply, failureOf } from '../failure.ts';

const RECOVER_EVERY_MS = 3000;

/** What the server does for a project that no request should wait for. */
export class BackgroundWork {
  #nextRecovery = 0;
  #unrecovered: ErrorReply | undefined;
  #unlanded: { task: string; failure: ErrorReply } | undefined;

  constructor(private readonly assay: Door) {}

  /** It lasts only as long as its cause. */
  async trouble(): Promise<ErrorReply | undefined> {
    const waits = this.#unlanded && (await this.assay.tasks.show(this.#unlanded.task)).state === 'admitted';
    return waits ? this.#unlanded?.failure : this.#unrecovered;
  }

  /** Puts away what a dead wave left, so that the page shows no lane that is not there. */
  async recover(): Promise<void> {
    if (Date.now() < this.#nextRecovery) return;
    this.#nextRecovery = Infinity;
    this.#unrecovered = await this.assay.internal.recover().then(() => undefined, failureOf);
    this.#nextRecovery = Date.now() + RECOVER_EVERY_MS;
  }

  /** Takes an admitted task through the merge queue. It starts no agent. */
  async land(task: string): Promise<void> {
    try {
      const { stop } = await this.assay.waves.run({ only: [task], lanes: 0 });
      const [reason] = stop?.cause === 'error' ? stop.reasons : [];
      if (reason) this.#notLanded(task, { error: reason.message, code: reason.code, hint: reason.detail });
    } catch (error) {
      this.#notLanded(task, failureOf(error));
    }
  }

  #notLanded(task: string, failure: ErrorReply): void {
    this.#unlanded = { task, failure: { ...failure, error: `Task ${task} could not land. ${failure.error}` } };
  }
}
