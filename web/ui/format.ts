const whole = new Intl.NumberFormat('en-US');
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
const money = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });

export const number = (value: number): string => whole.format(value);
export const dollars = (usd: number): string => money.format(usd);
export const tokens = (many: number): string => `${compact.format(many)} tokens`;
export const count = (many: number, noun: string): string => `${number(many)} ${noun}${many === 1 ? '' : 's'}`;

/** Keeps the letter that says what kind of id it is. */
export const short = (id: string): string => id.replace(/([0-9a-f]{8})[0-9a-f-]{24,}$/, '$1');

export function cost(usage: {
  usd?: number;
  inputTokens: number;
  outputTokens: number;
  unpricedTokens?: number;
}): string {
  const { usd, unpricedTokens = 0 } = usage;
  const used = usage.inputTokens + usage.outputTokens;
  return usd ? spending([{ usd, unpricedTokens }]) : used > 0 ? tokens(used) : '';
}

/** A total in which tokens with no known price never pass for free ones. */
export function spending(parts: { usd: number; unpricedTokens: number }[]): string {
  const usd = parts.reduce((sum, part) => sum + part.usd, 0);
  const many = parts.reduce((sum, part) => sum + part.unpricedTokens, 0);
  const unpriced = `${compact.format(many)} unpriced tokens`;
  if (many <= 0) return dollars(usd);
  return usd > 0 ? `${dollars(usd)} + ${unpriced}` : unpriced;
}

export function span(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 60) return `${minutes} min ${Math.floor(ms / 1000) % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function ago(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

/** `needs-approval` and `EXEC_ERROR`, as a person would write them. */
export function words(code: string): string {
  const spaced = code.toLowerCase().replace(/[-_]/g, ' ');
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function joined(...parts: (string | false | undefined | null)[]): string {
  return parts.filter(Boolean).join(' · ');
}
