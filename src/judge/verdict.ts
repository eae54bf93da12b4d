import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import type { Check } from '../kernel/policy/checks.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { Outcome, Reason } from '../kernel/reason.ts';
import type { Evidence } from '../kernel/receipts/evidence.ts';
import type { Content, Files, Tree } from '../kernel/tree.ts';
import type { Registries } from '../languages/shared/registries.ts';
import type { Terms } from '../rules/terms.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { JudgeCache } from './cache.ts';
import type { Lists } from './exam/lists.ts';
import type { Test } from './run/results.ts';
import type { Copies } from './setup/copies.ts';

/** Plain JSON, with content named by digest, so that another machine could judge it. */
export interface Submission extends Terms {
  /** The policy, the old tests and the repository's held-out tests all come from here. */
  base: CommitId;
  /** The whole tree as it would land: with the task's visible tests, and the base's held-out files. */
  candidate: TreeId;
  heldout: Files;
  /** The failures of the base that the user has accepted, as `file::name`. */
  accepted?: string[];
  exam?: Exam;
  /** The merge queue will run every test, so those out of the change's reach may wait for it. False for a task that is alone there. */
  mayDefer?: boolean;
  /** A failed exam will send it back to its agent, so that alone may end the verdict. */
  mayResit?: boolean;
}

/** An examiner's tests, which the judge saw pass on its solution. Nothing of that solution is kept. */
export interface Exam {
  proof: 'red-green' | 'unchanged';
  files: Files;
  /** Those of them that hold no test. */
  helpers: string[];
  /** What a worker is given. A hidden file may be here with most of its tests cut out. */
  visible: Files;
  /** Where the build must name its files. */
  lists?: Lists;
  /** Those that passed. A change must pass each. */
  tests: ExamTest[];
  /** Old tests that passed on the base, and fail or are gone on the solution. A worker may rewrite them. */
  released: TestId[];
}

export type TestId = Pick<Test, 'check' | 'file' | 'name' | 'occurrence'>;
export type ExamTest = TestId & { hidden?: true };

export interface Verdict {
  outcome: Outcome;
  reasons: Reason[];
  /** What would have needed approval, had `mayEdit` not given it in advance. */
  waived: Reason[];
  /** Edits of old tests that would have needed approval, had runs not shown that they take nothing away. */
  lifted?: Reason[];
  evidence: Evidence;
  /** Some old tests were left for the merge queue to run. */
  isDeferred?: true;
  examined?: {
    /** As the next attempt gets it: a hidden test that failed is visible there. */
    exam: Exam;
    failedVisible?: boolean;
    /** The files that are added to the candidate when it lands. */
    lands?: Files;
  };
}

/** All but the tree is as the base has it. */
export interface PipelineCheck {
  /** Holds the contracts of the modules that it calls. Their implementations are the tree's. */
  base: CommitId;
  file: string;
  source: Buffer;
  check: Check;
  policy: Policy;
  tree: Tree;
}

export interface JudgeHooks {
  /** When it aborts, judging rejects with its reason, and nothing is cached. */
  signal?: AbortSignal;
  onStep?(step: string): void;
}

/** All that the judge can reach. `judgeContext` makes one for a project. */
export interface JudgeContext extends Content, JudgeHooks {
  sandbox: Sandbox;
  cache: JudgeCache;
  /** The exact credentials that Assay handled, for the secret scan. */
  credentials?: string[];
  /** Takes the values of `[setup] copy` out of what a run says, before it is shown or cached. */
  hide?(text: string): string;
  /** Rejects where the policy asks for what the user has not granted. */
  policyAt(base: CommitId): Promise<Policy>;
  /** What setup needs to install as the user's own package managers would. */
  registriesFor(base: CommitId, paths?: string[]): Promise<Registries>;
  /** Rejects where the checkout lacks one of these ignored files. */
  copiesFor(base: CommitId, paths: string[]): Promise<Copies>;
  /** Globs for the base's module folders and their held-out folders. Tests there run only through their module. */
  modulePaths(base: CommitId, context: JudgeContext): Promise<string[]>;
  /** Judges the modules that a change touches against their contracts in the base. Undefined where it touches none. */
  judgeModules(change: TreeChange, context: JudgeContext): Promise<Reason[] | undefined>;
  /** Runs a `[[check]]` that names a pipeline, on a tree in the sandbox. */
  runPipeline(check: PipelineCheck, context: JudgeContext): Promise<Reason[]>;
}

export type TreeChange = Pick<Submission, 'base' | 'candidate'> & { policy: Policy };
