import type { RunnerName } from '../../kernel/policy/checks.ts';

export interface PlannedCheck {
  name: string;
  run: string;
  runner?: RunnerName;
}

/** How one language's part of a repository is installed and tested. */
export interface SetupPlan {
  /** For a person: `pnpm`. */
  found: string;
  checks: PlannedCheck[];
  install?: { run: string[]; inputs: string[]; outputs: string[]; hosts?: string[] };
  build?: string[];
  /** Folders of programs, from the root. */
  path?: string[];
  env?: Record<string, string>;
}

/** Holds what setup installs and a language gives no place for. It exists only in sandboxes. */
export const TOOLS_FOLDER = '.assay/tools';
