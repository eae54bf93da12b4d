import type { Sources } from './sources.ts';

export type TestStatus = 'passed' | 'failed' | 'skipped';

/** One line of a runner's report. */
export interface ReportEntry {
  /** From the tree's root. Empty where the report does not tell. */
  file: string;
  /** Absent where the entry is about the file as a whole. */
  name?: string;
  /** `unfinished`: the file's process was ended before it ran out of work. */
  status: TestStatus | 'unfinished';
  message?: string;
  ms?: number;
  /** A compiler checked it, and its body never ran. */
  typesOnly?: true;
  /** The runner tried it more than once, and this is the last result. */
  retried?: true;
  /** The report names no file, so it was told from the name of a class or suite. */
  fileGuessed?: true;
}

export const CUT_SHORT: ReportEntry = { file: '', status: 'failed', message: 'The run ended in the middle of a test.' };

/** Code under test can write to a report, so a reader trusts nothing in it, and throws on what it cannot read. */
export type ReadReport = (text: string, sources: Sources) => ReportEntry[] | Promise<ReportEntry[]>;
