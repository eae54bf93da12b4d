import { digestOf } from '../../kernel/digest.ts';
import { isAttributesFile } from '../../kernel/git/attributes.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import type { Check } from '../../kernel/policy/checks.ts';
import { VERSION } from '../../kernel/version.ts';
import type { RunKey } from '../cache.ts';
import { serviceBase } from '../setup/services.ts';
import type { JudgeContext } from '../verdict.ts';
import { type Base, openBase } from './base.ts';
import { Results, type Run } from './results.ts';
import { runCheck } from './run-check.ts';
import type { TestTree } from './trees.ts';

/** What the checks said of one tree. */
export interface Trial {
  tree: TestTree;
  results: Results;
}

/** Runs one base's checks on any tree, and no run twice. A step that learns more returns a new one. */
export interface Checker extends Base {
  /** The test files that are known to hold a test. A narrowed run leaves out those that it does not need. */
  testFiles: ReadonlySet<string>;
  /**
   * With `again`, the checks run even if their result is known, and what they say is not remembered.
   * `step` is announced only if something must really run.
   */
  run(tree: TestTree, checks: Check[], options?: { again?: boolean; step?: string }): Promise<Trial>;
  /** Caches a trial for later judgements. Only for one whose result was accepted: a fault is never cached. */
  keep(trial: Trial): void;
}

export async function openChecker(commit: CommitId, context: JudgeContext): Promise<Checker> {
  const base = await openBase(commit, context);
  const attributes = [...(await base.list(base.baseTree))].filter(([path]) => isAttributesFile(path));
  const keyOf = (tree: TestTree, check: string) => digestOf(runKey(base, attributes, tree, check));
  const made = new Map<string, Run>();
  return {
    ...base,
    testFiles: new Set(),
    async run(this: Checker, tree, checks, { again, step } = {}) {
      const runs: Run[] = [];
      for (const check of checks) {
        const key = keyOf(tree, check.name);
        const known = again ? undefined : (made.get(key) ?? context.cache.runs.get(key));
        if (step && !known && runs.length === 0) context.onStep?.(step);
        const run = known ?? (await runCheck(this, tree, check));
        if (!again) made.set(key, run);
        runs.push(run);
      }
      return { tree, results: new Results(runs) };
    },
    keep({ tree, results }) {
      for (const run of results.runs)
        if (run.ending.kind === 'exited') context.cache.runs.set(keyOf(tree, run.check), run);
    },
  };
}

/** The checker, knowing which test files named a test in this trial. */
export function knowing(checker: Checker, { results }: Pick<Trial, 'results'>): Checker {
  return { ...checker, testFiles: new Set([...checker.testFiles, ...[...results.files].filter(checker.isTest)]) };
}

function runKey(base: Base, attributes: RunKey['attributes'], { git, files = {} }: TestTree, name: string): RunKey {
  const { setup, limits, tests } = base.policy;
  const check = base.policy.check.find((each) => each.name === name);
  return {
    assay: VERSION,
    git,
    files,
    attributes,
    check,
    setup,
    copies: base.copies.digest,
    services: base.policy.service,
    serviceBase: serviceBase(base),
    diskMb: limits.disk_mb,
    testPaths: tests.files,
    setupBase: setup.run && setup.inputs.length === 0 ? base.tree : undefined,
    pipelineBase: check?.pipeline ? base.baseTree : undefined,
    machine: base.machine,
    stamps: base.stamps,
  };
}
