import type { ReadReport, ReportEntry } from './report.ts';

/** A runner is reached through its environment, so that `npm test`, `make test` and the like need no rewriting. */
export interface Runner {
  /** The test files that it could collect. */
  files: RegExp;
  /** Globs that it takes for tests, beyond the language's own. */
  collects?: string[];
  /** The language's own program, whose version goes on the receipt. */
  tool?: string;
  /** Puts the asset `<tool>-shim.sh` first on the PATH, under the tool's name. */
  shim?: boolean;
  /** More names for the shim. */
  aliases?: string[];
  assets?: string[];
  env?(own: Record<string, string>): Record<string, string>;
  /** The files that it writes into the tree, where it needs no hook. A check's own `report` takes their place. */
  report?: string;
  read: ReadReport;
  /** Its report is what the command prints. */
  readsOutput?: true;
  /** The files whose text `read` needs. */
  sources?: RegExp;
  /** Adds what only the runner's output tells. */
  annotate?(entries: ReportEntry[], printed: string): ReportEntry[];
  /** Its name in a module's test command does not show that it runs tests, so there the exit code decides. */
  isForChecksOnly?: true;
  /** The command to run for a module whose test command starts this runner. Without it, the runner is told by its name. */
  launch?(command: string[], words: string[], tests: string[]): string[] | undefined;
  /** A quicker way to run that command, given the text of each test file. */
  shortcut?(
    command: string[],
    sources: Map<string, string>,
  ): { command: string[]; env: Record<string, string> } | undefined;
}

export const readJunitLazily: ReadReport = async (...report) => (await import('./junit.ts')).readJunit(...report);
export const readJsonLinesLazily: ReadReport = async (...report) =>
  (await import('./json-lines.ts')).readJsonLines(...report);

/** Where to look for a test's title, when the report names no file. */
export const TEST_SOURCES =
  /(^|[/._-])(t|tests?|specs?|bats)([/._-]|$)(?<!(node_modules|fixtures?)\/.*)(?!.*\.(json|snap|png|jpe?g|gz|zip|bin)$)/;
