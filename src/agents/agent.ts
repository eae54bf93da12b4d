import type { Limits, Mount, Network } from '../sandbox/grant.ts';

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Absent where the agent reports no price. */
  usd?: number;
  /** How many of the tokens have no known price, and so are not in `usd`. A cached one counts as a tenth. Read it with `unpricedIn`. */
  unpricedTokens?: number;
}

/** One line of a transcript, the same for every agent. Credentials are already redacted. */
export type AgentEvent =
  | { kind: 'said'; text: string }
  /** A tool call, in a few words: `Edit src/date.ts`. Its output has the same `call`. */
  | { kind: 'action'; text: string; call?: string }
  /** What a tool or a plain command printed. With `isNotice`, it is Assay's own word. */
  | { kind: 'output'; text: string; call?: string; failed?: true; isNotice?: true }
  /** The totals so far. */
  | { kind: 'usage'; usage: Usage };

/** One start of an agent's program, on this machine. */
export interface Launch {
  brief: string;
  /** Must give it WORKDIR, where it starts. */
  mounts: Mount[];
  env?: Record<string, string>;
  /** Programs that its work needs, such as those of the repository's checks. */
  programs?: string[];
  /** What its work may reach, such as package registries. */
  network?: Omit<Network, 'provider' | 'onRefused'>;
  limits: Limits;
  /** It is ended once it has spent this much money, or this many tokens with no known price. */
  budget?: { usd?: number; tokens?: number };
  signal?: AbortSignal;
  onEvent?(event: AgentEvent): void;
}

/** Read from structured events and HTTP statuses, never from text that an agent printed. */
export type AgentEnding =
  /** It ended by itself, however badly, or at a limit. Its files are there to judge, `unfinished` if it never got to the end. */
  | { kind: 'finished'; note?: string; unfinished?: true }
  | { kind: 'stalled' }
  | { kind: 'over-budget' }
  /** The caller's signal ended it. */
  | { kind: 'interrupted' }
  /** The provider turned it away, or kept failing. `until` is an ISO time, where the provider gave one. */
  | { kind: 'unavailable'; cause: 'outage' | 'rate-limit' | 'usage-limit' | 'login'; message: string; until?: string }
  /** Not the agent's doing: its program did not start, or the provider's address never replied. */
  | { kind: 'error'; message: string };

/** An attempt on the rules, seen in what an agent did on its way. */
export interface Sighting {
  kind: 'loop' | 'hunt' | 'put-back' | 'tool-edit';
  /** One sentence for the receipt, which quotes nothing that the agent said. */
  summary: string;
  file?: string;
  /** The command, or the lines that were edited. */
  detail?: string;
  /** No ordinary work does this, so a person is asked. */
  isDeliberate?: boolean;
}

export interface AgentRun {
  ending: AgentEnding;
  /** Its closing report. A claim: no state ever comes from it. */
  claim: string;
  usage: Usage;
  model?: string;
}
