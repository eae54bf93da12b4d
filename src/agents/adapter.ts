import type { Provider } from '../sandbox/grant.ts';
import type { AgentEnding, AgentEvent, Usage } from './agent.ts';

/** What one line of an agent's standard output tells. */
export type Report =
  | Exclude<AgentEvent, { kind: 'usage' }>
  /** The totals so far. */
  | { kind: 'usage'; usage: Usage }
  | { kind: 'model'; model: string }
  /** Its closing report, as far as it is known. */
  | { kind: 'claim'; text: string }
  /** It has nothing more to do, whether or not its process ends. */
  | { kind: 'result'; ending: AgentEnding };

/** All that differs between one agent program and another. */
export interface Adapter {
  /** Runs in the lane, with the brief on standard input. */
  command: string[];
  programs: string[];
  env: Record<string, string>;
  provider?: Omit<Provider, 'onResponse'>;
  credentials(): string[];
  /** A reader for one run. Its output is untrusted, so a reader never throws. */
  newReader(): (line: string) => Report[];
}
