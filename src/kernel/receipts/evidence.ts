import type { Digest } from '../digest.ts';

export interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface CheckEvidence extends Counts {
  name: string;
  /** How results were read: a runner's name, `exit-code` or `pipeline`. */
  runner: string;
  /** Tests that share a process with the code under test are weaker than cases sent across a process boundary. */
  kind: 'in-process' | 'cross-process' | 'exit-code';
  /** Visible tests that failed on the base too, or that were retried as flaky. */
  failedOnBase?: string[];
  flaky?: string[];
}

export interface SandboxIdentity {
  kind: string;
  version: string;
  /** A container's image, by digest. */
  image?: string;
}

/** What the judge saw. It goes on the receipt as it is, so it never names a held-out test. */
export interface Evidence {
  policy: Digest;
  sandbox: SandboxIdentity;
  /** Each tool that the checks used, with its version. */
  toolchain: Record<string, string>;
  checks: CheckEvidence[];
  /** Null where there were none. */
  heldout: ({ digest: Digest } & Counts) | null;
  /** One line that says how much all of this shows. */
  known?: string;
  /** The new tests that passed: those that came with the task, and those of the change's own author. */
  newTests?: { given: number; own: number; by: 'agent' | 'author' };
  exam?: ExamEvidence;
  /** Absent where no mutant was run. */
  strength?: Strength;
  /** Each step of the verdict, in order. One that was `skipped` or `unavailable` says why. */
  steps: StepEvidence[];
  /** Absent where it was all judged on the machine that signed the receipt. */
  workers?: WorkerEvidence[];
}

/** A cluster's worker, whose signature on its verdict was checked against the base's keyring. */
export interface WorkerEvidence extends Pick<Evidence, 'sandbox' | 'toolchain'> {
  name: string;
  key: string;
  /** The task's own change, or the merge queue's batch. */
  judged: 'change' | 'batch';
}

export interface ExamEvidence extends Omit<Counts, 'skipped'> {
  digest: Digest;
  proof: 'red-green' | 'unchanged';
  /** How many of its tests no worker was shown. */
  hidden: number;
}

/** How many small faults, put into the lines that the change added, its tests noticed. */
export interface Strength {
  caught: number;
  /** `change` says what was done to the line, such as "`>` became `>=`". */
  survivors: { file: string; line: number; change: string }[];
  /** Mutants for which no time was left. */
  untried: number;
}

export interface StepEvidence {
  step: string;
  status: 'passed' | 'failed' | 'needs-approval' | 'approved' | 'skipped' | 'unavailable';
  note?: string;
}

/** A reason that a person waived, or that is left for a reviewer. */
export interface Waiver {
  code: string;
  message: string;
  /** Absent where nobody has approved it yet. */
  by?: string;
}
