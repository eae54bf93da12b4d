import { setTimeout as sleep } from 'node:timers/promises';
import { describeEnding, type Ending, succeeded } from '../sandbox/sandbox.ts';
import type { Redactor } from '../util/redact.ts';
import { Timer } from '../util/timers.ts';
import type { Adapter, Report } from './adapter.ts';
import type { AgentEnding, AgentRun, Launch } from './agent.ts';
import { Meter, type Tokens } from './meter.ts';

/** How long an agent that has given its result may take to exit. */
const LINGER_SECONDS = 3;
const POLL_MS = 50;
const EVENT_LENGTH = 16_000;
const SILENT_PROVIDER: AgentEnding = {
  kind: 'unavailable',
  cause: 'outage',
  message: 'The model provider took a call and fell silent.',
};

/** What is known of one run so far. It decides when the run must be ended, and what its ending was. */
export class RunMonitor {
  readonly #stop = new AbortController();
  readonly #meter: Meter;
  /** Input tokens, by the model that answered. */
  readonly #answers = new Map<string, number>();
  readonly #idle: Timer | undefined;
  readonly #deadline: Timer | undefined;
  /** The calls that its model has not finished answering. */
  readonly #calls = new Set<object>();
  #isOutOfTime = false;
  #hasActed = false;
  #model: string | undefined;
  #claim = '';
  #lastWords = '';
  #result: Extract<Report, { kind: 'result' | 'failed' }> | undefined;
  #linger: Timer | undefined;
  #cutShort: AgentEnding | undefined;
  #isOver = false;

  constructor(
    private readonly adapter: Adapter,
    private readonly launch: Launch,
    readonly redactor: Redactor,
  ) {
    this.#meter = new Meter(adapter.priced ?? false, launch.budget, () => {
      launch.onEvent?.({ kind: 'usage', usage: this.#meter.usage });
      this.enforceBudget();
    });
    const { seconds, idleSeconds } = launch.limits;
    const stall = () => this.cutShort(this.#calls.size > 0 ? SILENT_PROVIDER : { kind: 'stalled' });
    const timeOut = () => {
      this.#isOutOfTime = true;
      this.#stop.abort();
    };
    if (idleSeconds) this.#idle = new Timer(idleSeconds, stall);
    if (seconds) this.#deadline = new Timer(seconds, timeOut);
  }

  /** Until the function that it returns is called, silence is the provider's and not the agent's. */
  beginCall(): () => void {
    const end = () => void this.#calls.delete(end);
    this.#calls.add(end);
    return end;
  }

  /** A wait for the provider counts toward no time limit. */
  excuse(seconds: number, notice: string | undefined): void {
    this.showLife();
    for (const timer of [this.#idle, this.#deadline]) timer?.postpone(seconds);
    if (notice && !this.#isOver) this.launch.onEvent?.({ kind: 'output', text: this.#clean(notice), isNotice: true });
  }

  /** An agent is alive while it prints, or while its model answers. */
  showLife(): void {
    this.#idle?.restart();
  }

  /** Aborts when the agent should be ended. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  take(reports: Report[]): void {
    for (const report of reports) this.#take(report);
  }

  #take(report: Report): void {
    if (report.kind === 'claim') this.#claim = report.text;
    else if (report.kind === 'model') this.#model = report.model || this.#model;
    else if (report.kind === 'cost') this.#meter.price(report.usd, report.tokens);
    else if (report.kind === 'result' || report.kind === 'failed') this.#conclude(report);
    else if (report.text.trim() !== '' || ('failed' in report && report.failed)) {
      // An agent may go on after a result, when work that it left in the background comes back.
      if (report.kind !== 'output') this.#conclude(undefined);
      this.#hasActed ||= report.kind !== 'output';
      this.#lastWords = this.#clean(report.text);
      this.launch.onEvent?.({ ...report, text: this.#lastWords });
    }
  }

  addTokens(tokens: Tokens, model = ''): void {
    this.showLife();
    this.#answers.set(model, (this.#answers.get(model) ?? 0) + tokens.inputTokens);
    this.#meter.addTokens(tokens);
  }

  enforceBudget(): void {
    if (this.#meter.isSpent) this.cutShort({ kind: 'over-budget' });
  }

  /** Holds a call back until it is known that the budget has room for it, and rejects if it has none. */
  async permitCall(): Promise<void> {
    while (this.#meter.mayBeSpent) {
      if (this.#isOver || this.signal.aborted) throw new Error('The budget is spent.');
      await sleep(POLL_MS);
    }
  }

  cutShort(ending: AgentEnding): void {
    this.#cutShort ??= ending;
    this.#stop.abort();
  }

  /** `obstacle` is what the provider's last reply says, where that was a failure. */
  finish(ending: Ending, obstacle: AgentEnding | undefined): AgentRun {
    this.#isOver = true;
    for (const timer of [this.#linger, this.#idle, this.#deadline]) timer?.clear();
    // Side requests, such as for a title, go to a smaller model.
    const model = this.#model ?? [...this.#answers].sort((a, b) => b[1] - a[1])[0]?.[0];
    return {
      ending: this.#endingOf(this.#isOutOfTime ? { kind: 'over-limit', limit: 'time' } : ending, obstacle),
      claim: this.#clean(this.#claim).trim(),
      usage: this.#meter.close(),
      ...(model && { model: this.#clean(model) }),
    };
  }

  #endingOf(ending: Ending, obstacle: AgentEnding | undefined): AgentEnding {
    if (this.launch.signal?.aborted) return { kind: 'interrupted' };
    if (this.#result?.kind === 'result') return this.#result.ending;
    const imposed = obstacle ?? this.#cutShort;
    if (imposed) return imposed;
    if (!this.#result && succeeded(ending)) return { kind: 'finished' };
    const failure = this.#result?.message && this.#clean(this.#result.message);
    // Without an account, its calls are not seen.
    const hasBegun = this.adapter.account ? this.#answers.size > 0 : this.#hasActed;
    if (this.adapter.needsModel && !hasBegun) {
      return {
        kind: 'error',
        message: `The agent did not start: ${failure ?? (this.#lastWords || `it ${describeEnding(ending)}.`)}`,
      };
    }
    return {
      kind: 'finished',
      note: failure ? `The agent failed: ${failure}` : `The agent ${describeEnding(ending)}.`,
      ...((this.#result || ending.kind === 'over-limit') && { unfinished: true }),
    };
  }

  #conclude(result: Extract<Report, { kind: 'result' | 'failed' }> | undefined): void {
    this.#result = result;
    this.#linger?.clear();
    if (result) this.#linger = new Timer(LINGER_SECONDS, () => this.#stop.abort());
  }

  #clean(text: string): string {
    const redacted = this.redactor.redact(text);
    if (redacted.length <= EVENT_LENGTH) return redacted;
    return `${redacted.slice(0, EVENT_LENGTH / 2)}\n…\n${redacted.slice(-EVENT_LENGTH / 2)}`;
  }
}
