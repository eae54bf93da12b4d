import { Timer } from '../util/timers.ts';
import type { Launch, Usage } from './agent.ts';

/** An agent that reckons prices sends each a moment after the call. */
const PRICE_WAIT_SECONDS = 2;
/** What providers charge for a token from their cache, beside a fresh one. */
const CACHED_SHARE = 0.1;

/** Of one answer. `cachedTokens` are among `inputTokens`. */
export type Tokens = Pick<Usage, 'inputTokens' | 'outputTokens'> & { cachedTokens?: number };

/** What one run has spent. Tokens are counted at the proxy, and any that the agent gives no price for are unpriced. */
export class Meter {
  readonly #awaitsPrices: boolean;
  readonly #budget: { usd: number; tokens: number };
  readonly #onChange: () => void;
  #inputTokens = 0;
  #outputTokens = 0;
  #cachedTokens = 0;
  #usd = 0;
  #pricedTokens = 0;
  /** The tokens whose price may still come. */
  #awaited = 0;
  #isClosed = false;

  constructor(awaitsPrices: boolean, budget: Launch['budget'], onChange: () => void) {
    this.#awaitsPrices = awaitsPrices;
    this.#budget = { usd: budget?.usd ?? Infinity, tokens: budget?.tokens ?? Infinity };
    this.#onChange = onChange;
  }

  get usage(): Usage {
    return {
      inputTokens: this.#inputTokens,
      outputTokens: this.#outputTokens,
      ...(this.#usd > 0 && { usd: this.#usd }),
      unpricedTokens: this.#unpriced(this.#isClosed ? 0 : this.#awaited),
    };
  }

  get isSpent(): boolean {
    return this.#usd >= this.#budget.usd || this.#unpriced(this.#awaited) >= this.#budget.tokens;
  }

  /** Whether the budget is spent, should no more prices come. */
  get mayBeSpent(): boolean {
    return this.isSpent || this.#unpriced(0) >= this.#budget.tokens;
  }

  addTokens({ inputTokens, outputTokens, cachedTokens = 0 }: Tokens): void {
    this.#cachedTokens += Math.min(cachedTokens, inputTokens);
    this.#inputTokens += inputTokens;
    this.#outputTokens += outputTokens;
    if (this.#awaitsPrices) {
      this.#awaited += inputTokens + outputTokens;
      new Timer(PRICE_WAIT_SECONDS, () => {
        const before = this.#unpriced(this.#awaited);
        this.#awaited -= inputTokens + outputTokens;
        if (this.#unpriced(this.#awaited) > before) this.#changed();
      });
    }
    this.#changed();
  }

  /** Both are totals so far, and neither can go down. */
  price(usd: number, tokens: number): void {
    if (usd <= this.#usd && tokens <= this.#pricedTokens) return;
    this.#usd = Math.max(this.#usd, usd);
    this.#pricedTokens = Math.max(this.#pricedTokens, tokens);
    this.#changed();
  }

  close(): Usage {
    this.#isClosed = true;
    return this.usage;
  }

  #unpriced(awaited: number): number {
    const all = this.#inputTokens + this.#outputTokens;
    const unpriced = all - this.#pricedTokens - awaited;
    return unpriced > 0 ? Math.round(unpriced * (1 - ((1 - CACHED_SHARE) * this.#cachedTokens) / all)) : 0;
  }

  #changed(): void {
    // A reply that was cut off with the sandbox can close after the caller has moved on.
    if (!this.#isClosed) this.#onChange();
  }
}
