import type { Writable } from 'node:stream';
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
  | { kind: 'failed'; message?: string };

/** One run of an agent's program. What it reads is untrusted, so its readers never throw. */
export interface Session {
  /** Runs in the lane. */
  command: string[];
  env: Record<string, string>;
  /** For a program that is talked to. Any other gets the brief on standard input, which is then closed. */
  begin?(input: Writable): void;
  readLine(line: string): Report[];
  /** After the last line. */
  end?(): Report[];
  /** What the program posts to this path of the proxy is read here, and goes no further. */
  mailbox?: { path: string; read(body: string): Report[] };
}

/** What an agent takes from the base's settings for it. */
export interface RepositorySettings {
  /** The folder in HOME where it looks for its user's settings. */
  home: string;
  /** Where in that folder each of these files and folders of the repository goes. */
  places: Record<string, string>;
  /** Leaves out of a file what may not apply. */
  convert(place: string, content: Buffer): Buffer | string;
}

/** All that differs between one agent program and another. */
export interface Adapter {
  programs: string[];
  /** For a native agent: the command that prints its version, and calls no model. */
  versionCommand?: string[];
  account?: Account;
  settings?: RepositorySettings;
  /** It reports the price of its calls as it goes. */
  priced?: boolean;
  /** It does nothing without its model, so a run that failed before any answer never began. */
  needsModel?: boolean;
  newSession(launch: Pick<Launch, 'brief' | 'budget'>): Session;
}

/** The id that ties a tool's call to its result. It goes into the transcript, so its length is bounded. */
export function callAt(event: unknown, path: string): string | undefined {
  return textAt(event, path)?.slice(0, 100);
}
