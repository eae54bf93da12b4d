import { textAt } from '../util/json.ts';
import type { AgentEnding, AgentEvent, Launch } from './agent.ts';
import type { Account } from './provider/account.ts';

/** What an agent tells of its own run. */
export type Report =
  | Exclude<AgentEvent, { kind: 'usage' }>
  /** The price so far, and how many tokens it is for. */
  | { kind: 'cost'; usd: number; tokens: number }
  | { kind: 'model'; model: string }
  /** Its closing report, as far as it is known. */
  | { kind: 'claim'; text: string }
  /** It has nothing more to do, whether or not its process ends. */
  | { kind: 'result'; ending: AgentEnding }
  /** The same, where it says that it failed. The provider's last reply tells whose fault that was. */
  | { kind: 'failed'; message: string };

/** One run of an agent's program. What it reads is untrusted, so its readers never throw. */
export interface Session {
  /** Runs in the lane, with the brief on standard input. */
  command: string[];
  env: Record<string, string>;
  readLine(line: string): Report[];
  /** What the program posts to this path of the proxy is read here, and goes no further. */
  mailbox?: { path: string; read(body: string): Report[] };
}

/** All that differs between one agent program and another. */
export interface Adapter {
  programs: string[];
  /** For a native agent: the command that prints its version, and calls no model. */
  versionCommand?: string[];
  account?: Account;
  /** It reports the price of its calls as it goes. */
  priced?: boolean;
  /** It does nothing without its model, so a run that failed before any answer never began. */
  needsModel?: boolean;
  newSession(launch: Pick<Launch, 'budget'>): Session;
}

/** The id that ties a tool's call to its result. It goes into the transcript, so its length is bounded. */
export function callAt(event: unknown, path: string): string | undefined {
  return textAt(event, path)?.slice(0, 100);
}
