import type { Digest } from '../kernel/digest.ts';
import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import type { GitEntry } from '../kernel/git/trees.ts';
import type { Memo } from '../kernel/memo.ts';
import type { Check } from '../kernel/policy/checks.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { Reason } from '../kernel/reason.ts';
import type { Evidence } from '../kernel/receipts/evidence.ts';
import type { Files } from '../kernel/tree.ts';
import type { Results, Run } from './run/results.ts';

/** What the judge may keep between verdicts. To lose any of it costs only time. */
export interface JudgeCache {
  memo: Memo;
  /** By the digest of a `RunKey`. */
  runs: { get(key: Digest): Run | undefined; set(key: Digest, run: Run): void };
  /** A text that changes when the program does. Undefined where there is no such program. */
  stampOf(program: string): string | undefined;
  /** The folder for what setup leaves. */
  installs: string;
  /** Called after each new install, to make room. */
  trimInstalls(limits: Policy['limits']): Promise<unknown>;
  lockPath(name: string): string;
  /** The baselines being measured. Lanes that ask at once share one answer, even a fault, which is never kept. */
  underWay: Map<CommitId, Promise<Measured>>;
}

export interface Measured {
  reasons: Reason[];
  results: Results;
}

/** All that one run of one check depends on. A run is reused only where every field is equal. */
export interface RunKey {
  /** The version of Assay, whose hooks and readers make the result. */
  assay: string;
  /** The tree that is checked. */
  git: TreeId;
  /** The held-out tests that are laid over it. */
  files: Files;
  /** The base's .gitattributes files, which decide the line ends and encodings that the tree is written with. */
  attributes: [string, GitEntry][];
  /** The policy's command, runner, variables and limits. A run that is hurried has the same key. */
  check: Check | undefined;
  /** How the tree is installed and built. */
  setup: Policy['setup'];
  /** The files of the user's that every run is given. */
  copies: Digest | undefined;
  /** The servers. Their versions are in `machine`. */
  services: Policy['service'];
  /** The base, where a service's own command runs in its files. */
  serviceBase: TreeId | undefined;
  /** How much the build may write. */
  diskMb: number;
  /** The policy's test paths: a run notes which of them were written to. */
  testPaths: string[];
  /** The base, where setup has no `inputs` and so depends on all of it. */
  setupBase: TreeId | undefined;
  /** The base, where the check is a pipeline: its source and its modules' contracts come from there. */
  pipelineBase: TreeId | undefined;
  /** The sandbox, and the versions of the tools. */
  machine: Pick<Evidence, 'sandbox' | 'toolchain'>;
  /** They change when a program is replaced, even one whose version cannot be asked. */
  stamps: string[];
}
