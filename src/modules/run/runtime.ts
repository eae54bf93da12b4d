import type { Memo } from '../../kernel/memo.ts';
import type { Store } from '../../kernel/store.ts';
import type { Files } from '../../kernel/tree.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { PackageManager } from '../formats/packages.ts';
import { INTERPRETERS } from '../names.ts';
import type { Module } from '../read/module.ts';
import { own } from '../values.ts';

/** What a module asks to be run with. */
export interface RuntimeNeeds {
  image?: string;
  programs: string[];
}

/** What it is actually run with: an image by its digest, or the host's tools and a digest of its Python's packages. */
export type Runtime = { image: string } | { platform: string; tools: Record<string, string>; packages?: string };

export interface Environment {
  runtime: Runtime;
  sandbox(): Promise<Sandbox>;
  /** The command, with its program as the sandbox will find it. */
  resolve(command: string[]): string[];
  /** The folder of what these files lock, which is installed the first time. */
  install(manager: PackageManager, files: Files, signal?: AbortSignal): Promise<string>;
}

export interface EnvironmentFinder {
  for(needs: RuntimeNeeds): Promise<Environment>;
}

export interface RunContext {
  store: Store;
  environments: EnvironmentFinder;
  memo?: Memo;
  signal?: AbortSignal;
  /** A process may live as long as it likes, and the toolchain's time limit holds for each call. */
  isWarm?: boolean;
  /** The clock and randomness are fixed even in an impure module, so that two artifacts can be compared. */
  isFixed?: boolean;
  /** Whether a verdict may take a second core, so that two of its runs go side by side. */
  hasIdleCore?(): boolean;
  /** Stops the clocks of the calls that wait for this module. Returns a function that starts them again. */
  pauseCallers?(): () => void;
  /** Told the name of each module that another calls. */
  onCall?(callee: string): void;
}

export function needsOf({ toolchain, contract }: Module, { withTests = true } = {}): RuntimeNeeds {
  const interpreter = own(INTERPRETERS, toolchain.language);
  const runner = withTests && Object.keys(contract.tests).length > 0 ? toolchain.test[0] : undefined;
  // A relative path is a file of the module, which its ids already cover.
  const programs = [interpreter, runner].filter((name): name is string => /^(\/.*|[^/]+)$/.test(name ?? ''));
  return { image: toolchain.image, programs: [...new Set(programs)] };
}
