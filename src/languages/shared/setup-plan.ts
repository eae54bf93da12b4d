export interface PlannedCheck {
  name: string;
  run: string;
  runner?: string;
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

/** The checkout's files, committed or not, less those that git ignores: no sandbox will have those. Nothing in it is run. */
export interface ProjectFiles {
  root: string;
  has(path: string): boolean;
  find(...globs: string[]): string[];
  /** Empty for a file that is absent, a link or huge. */
  read(path: string): string;
  mentions(pattern: RegExp, ...globs: string[]): boolean;
}
