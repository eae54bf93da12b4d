export interface PlannedCheck {
  name: string;
  run: string;
  runner?: string;
  report?: string;
  /** As a linter is, it is kept only if it passes on the base. */
  needsTrial?: boolean;
  env?: Record<string, string>;
}

/** A named command of the project's own, such as a package's script or a target of make. */
export interface Script {
  name: string;
  run: string;
  /** What it comes to, once the scripts that it calls are followed. */
  commands: string[];
}

/** How one project is installed and tested. Paths and commands are from its own folder, which WORKDIR stands for. */
export interface SetupPlan {
  /** For a person: `pnpm`. */
  found: string;
  checks: PlannedCheck[];
  /** Where it has no test yet: the check that will run its first. */
  first?: PlannedCheck;
  /** Its checks leave out the projects in its subfolders. */
  leavesNested?: true;
  install?: { run: string[]; inputs: string[]; outputs: string[]; hosts?: string[] };
  build?: string[];
  /** Folders of programs. */
  path?: string[];
  env?: Record<string, string>;
  /** Its linters, formatters and type checkers are sought among these. */
  scripts?: Script[];
  /** What more must be installed for those commands to run. */
  toolsFor?(commands: string[]): Pick<SetupPlan, 'install' | 'path'> | undefined;
}

/** A folder's files, committed or not, less those that git ignores: no sandbox will have those. Nothing in it is run. */
export interface ProjectFiles {
  root: string;
  has(path: string): boolean;
  find(...globs: string[]): string[];
  /** Empty for a file that is absent, a link or huge. */
  read(path: string): string;
  mentions(pattern: RegExp, ...globs: string[]): boolean;
}
