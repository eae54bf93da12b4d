import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Door } from '../../assay.ts';
import { LOG_FILE } from '../../kernel/log/open.ts';
import type { LogReport } from '../../kernel/log/verify.ts';
import type { Project } from '../../kernel/project.ts';
import { type ErrorReply, failureOf } from '../failure.ts';

const RECOVER_EVERY_MS = 3000;
/** The check reads the whole log. So the first screen goes ahead of it, and it takes a hundredth of the time at most. */
const CHAIN = { firstAfterMs: 1500, everyMs: 5000, restFactor: 100 };

export interface UpkeepState {
  /** Why recovery failed. */
  trouble?: ErrorReply;
  brokenChain?: LogReport & { valid: false };
}

/** What the server does for a project while a page looks at it, and no request should wait for. */
export class Upkeep {
  readonly state: UpkeepState = {};
  #nextRecovery = 0;
  #nextChainCheck: number | undefined;
  #logFile: number | undefined;
  #isReplacingLog = false;

  constructor(
    private readonly project: Project,
    private readonly assay: Door,
  ) {}

  /** Starts whatever is due. */
  tend(): void {
    if (this.#isReplacingLog) return;
    this.#followLog();
    this.#nextChainCheck ??= Date.now() + CHAIN.firstAfterMs;
    if (Date.now() >= this.#nextRecovery) this.#recover();
    // A log that cannot be read at all fails the page's own requests, which say why.
    if (Date.now() >= this.#nextChainCheck) this.checkChain().catch(() => {});
  }

  async checkChain(): Promise<LogReport> {
    const started = Date.now();
    this.#nextChainCheck = Infinity;
    try {
      const report = await this.assay.events.verify();
      this.state.brokenChain = report.valid ? undefined : report;
      return report;
    } finally {
      this.#nextChainCheck = Date.now() + Math.max(CHAIN.everyMs, CHAIN.restFactor * (Date.now() - started));
    }
  }

  /** As `assay log restore` or `assay log restart` does. */
  async replaceLog(how: 'restore' | 'restart') {
    const { restoreLog, restartLog } = this.assay.internal;
    this.#isReplacingLog = true;
    try {
      const replaced = await (how === 'restore' ? restoreLog(undefined, {}) : restartLog());
      await this.checkChain();
      return replaced;
    } finally {
      [this.#isReplacingLog, this.#logFile] = [false, undefined];
    }
  }

  /** Puts away what a dead wave left, so that the page shows no lane that is not there. */
  async #recover(): Promise<void> {
    this.#nextRecovery = Infinity;
    this.state.trouble = await this.assay.internal.recover().then(() => undefined, failureOf);
    this.#nextRecovery = Date.now() + RECOVER_EVERY_MS;
  }

  /** A command may have put another log in this one's place. The server must not go on writing to the old one. */
  #followLog(): void {
    const now = statSync(join(this.project.stateDir, LOG_FILE), { throwIfNoEntry: false })?.ino;
    if (now === undefined) return;
    if (this.#logFile !== undefined && this.#logFile !== now) {
      this.project.close();
      this.#nextChainCheck = 0;
    }
    this.#logFile = now;
  }
}
