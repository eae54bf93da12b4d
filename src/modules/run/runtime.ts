import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Module } from '../read/module.ts';

export const INTERPRETERS: Readonly<Record<string, string>> = { js: 'node', py: 'python3' };

/** What a module asks to be run with. */
export interface RuntimeNeeds {
  image?: string;
  programs: string[];
}

/** What it is actually run with: an image by its digest, or the host's tools by their versions. */
export type Runtime = { image: string } | { platform: string; tools: Record<string, string> };

export interface Environment {
  runtime: Runtime;
  sandbox(): Promise<Sandbox>;
  /** The command, with its program as the sandbox will find it. */
  resolve(command: string[]): string[];
}

export interface EnvironmentFinder {
  for(needs: RuntimeNeeds): Promise<Environment>;
}

export function needsOf({ toolchain, contract }: Module): RuntimeNeeds {
  const interpreter = Object.entries(INTERPRETERS).find(([language]) => language === toolchain.language)?.[1];
  const runner = Object.keys(contract.tests).length > 0 ? toolchain.test[0] : undefined;
  // A relative path is a file of the module, which its ids already cover.
  const programs = [interpreter, runner].filter((name): name is string => /^(\/.*|[^/]+)$/.test(name ?? ''));
  return { image: toolchain.image, programs: [...new Set(programs)] };
}
