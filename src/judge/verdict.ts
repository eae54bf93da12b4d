import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import type { Check } from '../kernel/policy/checks.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { Project } from '../kernel/project.ts';
import type { Outcome, Reason } from '../kernel/reason.ts';
import type { Evidence } from '../kernel/receipts/evidence.ts';
import type { Files, Tree } from '../kernel/tree.ts';
import type { Terms } from '../rules/terms.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

/** Plain JSON, with content named by digest, so that another machine could judge it. */
export interface Submission extends Terms {
  /** The policy, the old tests and the repository's held-out tests all come from here. */
  base: CommitId;
  /** The whole tree as it would land: with the task's visible tests, and the base's held-out files. */
  candidate: TreeId;
  heldout: Files;
  /** The failures of the base that the user has accepted, as `file::name`. */
  accepted?: string[];
}

export interface Verdict {
  outcome: Outcome;
  reasons: Reason[];
  /** What would have needed approval, had `mayEdit` not given it in advance. */
  waived: Reason[];
  evidence: Evidence;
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

/** What another kind of work found. The front door supplies these, since the judge imports none of them. */
export interface Extensions {
  /** Runs a `[[check]]` that names a pipeline, on a tree in the sandbox. */
  runPipeline?(check: PipelineCheck, context: JudgeContext): Promise<Reason[]>;
  /** Judges the modules that a change touches against their contracts in the base. Undefined where it touches none. */
  judgeModules?(change: { base: CommitId; candidate: TreeId }, context: JudgeContext): Promise<Reason[] | undefined>;
  /** Globs for the base's module folders and their held-out folders. Tests there run only through their module. */
  modulePaths?(base: CommitId, context: JudgeContext): Promise<string[]>;
}

export interface JudgeContext {
  project: Project;
  sandbox: Sandbox;
  extensions?: Extensions;
  /** When it aborts, judging rejects with its reason, and nothing is cached. */
  signal?: AbortSignal;
  /** The exact credentials that Assay handled, for the secret scan. */
  credentials?: string[];
  onStep?(step: string): void;
}
