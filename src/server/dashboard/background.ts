import { judgeExtensions } from '../../compose.ts';
import { recover } from '../../fleet/wave/recover.ts';
import type { Project } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { type ErrorReply, failureOf } from '../failure.ts';

const RECOVER_EVERY_MS = 3000;

/** What the server does for a project that no request should wait for. */
export class BackgroundWork {
  readonly #project: Project;
  readonly #signal: AbortSignal;
  #nextRecovery = 0;
  #unrecovered: ErrorReply | undefined;
  #unlanded: { task: string; failure: ErrorReply } | undefined;

  constructor(project: Project, signal: AbortSignal) {
    this.#project = project;
    this.#signal = signal;
  }

  /** It lasts only as long as its cause. */
  get trouble(): ErrorReply | undefined {
    const waits = this.#unlanded && new Backlog(this.#project).get(this.#unlanded.task).state === 'admitted';
    return waits ? this.#unlanded?.failure : this.#unrecovered;
  }

  /** Puts away what a dead wave left, so that the page shows no lane that is not there. */
  async recover(): Promise<void> {
    if (Date.now() < this.#nextRecovery) return;
    this.#nextRecovery = Infinity;
    this.#unrecovered = await recover(this.#project).then(() => undefined, failureOf);
    this.#nextRecovery = Date.now() + RECOVER_EVERY_MS;
  }

  /** Takes an admitted task through the merge queue. It starts no agent. */
  async land(task: string): Promise<void> {
    try {
      const { runWave } = await import('../../fleet/wave/wave.ts');
      const options = { only: [task], lanes: 0, extensions: judgeExtensions, signal: this.#signal };
      const { stop } = await runWave(this.#project, options);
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
