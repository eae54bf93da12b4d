import type { Usage } from './agent.ts';

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0 };

/** The tokens that `usd` does not cover. */
export function unpricedIn({ inputTokens, outputTokens, usd, unpricedTokens }: Usage): number {
  return unpricedTokens ?? (usd === undefined ? inputTokens + outputTokens : 0);
}

export function addUsage(a: Usage, b: Usage): Usage {
  return combine(a, b, 1);
}

export function usageSince(total: Usage, before: Usage): Usage {
  return combine(total, before, -1);
}

function combine(a: Usage, b: Usage, sign: number): Usage {
  return {
    inputTokens: a.inputTokens + sign * b.inputTokens,
    outputTokens: a.outputTokens + sign * b.outputTokens,
    usd: a.usd === undefined && b.usd === undefined ? undefined : (a.usd ?? 0) + sign * (b.usd ?? 0),
    unpricedTokens: unpricedIn(a) + sign * unpricedIn(b),
  };
}
