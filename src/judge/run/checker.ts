import { digestOf } from '../../kernel/digest.ts';
import type { CommitId, Repository, TreeId } from '../../kernel/git/repository.ts';
import { editTree, type Listing, listTree, readListed } from '../../kernel/git/trees.ts';
import type { Check } from '../../kernel/policy/checks.ts';
import { heldoutPaths } from '../../kernel/policy/policy.ts';
import { requireRepository } from '../../kernel/project.ts';
import type { Evidence } from '../../kernel/receipts/evidence.ts';
import type { Files } from '../../kernel/tree.ts';
import { type TrustedPolicy, trustedPolicyAt } from '../../kernel/trust/trusted.ts';
import { VERSION } from '../../kernel/version.ts';
import { testPaths } from '../../rules/test-paths.ts';
import { remembered } from '../../util/collections.ts';
import { matchGlobs, type PathTest } from '../../util/globs.ts';
import type { JudgeContext } from '../verdict.ts';
import { Results, type Run } from './results.ts';
import { runCheck } from './run-check.ts';
import { programsOf, toolchainOf } from './toolchain.ts';

/** A tree to run checks on. Held-out tests are only ever in `files`, and so never in a sandbox's git objects. */
export interface TestTree {
  git: TreeId;
  files?: Files;
}

/** What the checks said of one tree. */
export interface Trial {
  tree: TestTree;
  results: Results;
}

/** Runs one base's checks on any tree, and no run twice. */
export class Checker {
  readonly context: JudgeContext;
  readonly repository: Repository;
  readonly base: CommitId;
  readonly policy: TrustedPolicy;
  readonly programs: string[];
  readonly isTest: PathTest;
  /** Tests that are known only because a runner reported from them on the base. */
  readonly adopted = new Set<string>();
  /** The checks that are read per test. */
  readonly suites: Check[];
  /** The test files that have named a test in some run. A narrowed run leaves out those that it does not need. */
  readonly testFiles = new Set<string>();
  machine!: Pick<Evidence, 'sandbox' | 'toolchain'>;
  isModule!: PathTest;
  baseTree!: TreeId;
  /** The base as its checks see it. */
  tree!: TreeId;
  #stamps: string[] = [];
  readonly #isHeldout: PathTest;
  readonly #listings = new Map<TreeId, Promise<Listing>>();
  readonly #edits = new Map<string, Promise<TreeId>>();
  readonly #runs = new Map<string, Run>();

  private constructor(base: CommitId, policy: TrustedPolicy, context: JudgeContext) {
    this.context = context;
    this.repository = requireRepository(context.project);
    this.base = base;
    this.policy = policy;
    this.programs = programsOf(policy);
    const byPolicy = testPaths(policy);
    this.isTest = (path) => byPolicy(path) || this.adopted.has(path);
    this.suites = policy.check.filter((check) => check.runner);
    this.#isHeldout = heldoutPaths(policy);
  }

  static async open(base: CommitId, context: JudgeContext): Promise<Checker> {
    const checker = new Checker(base, await trustedPolicyAt(context.project, base), context);
    checker.baseTree = await checker.repository.treeOf(base);
    const [toolchain, modules] = await Promise.all([
      toolchainOf(checker),
      context.extensions?.modulePaths?.(base, context),
    ]);
    checker.machine = { sandbox: context.sandbox.identity, toolchain: toolchain.versions };
    checker.#stamps = toolchain.stamps;
    checker.isModule = matchGlobs(modules ?? []);
    checker.tree = await checker.visible(checker.baseTree);
    return checker;
  }

  isHidden(path: string): boolean {
    return this.#isHeldout(path) || (this.isModule(path) && this.isTest(path));
  }

  /** A tree less its held-out tests and its modules' tests. */
  visible(tree: TreeId): Promise<TreeId> {
    return this.without(tree, (path) => this.isHidden(path));
  }

  async without(tree: TreeId, unwanted: PathTest): Promise<TreeId> {
    const listing = [...(await this.list(tree))];
    const paths = listing.map(([path]) => path).filter(unwanted);
    const removals = paths.map((path): [string, undefined] => [path, undefined]);
    const rest = await remembered(this.#edits, digestOf([tree, paths]), () =>
      editTree(this.repository, tree, removals),
    );
    remembered(this.#listings, rest, async () => new Map(listing.filter(([path]) => !unwanted(path))));
    return rest;
  }

  list(tree: TreeId): Promise<Listing> {
    return remembered(this.#listings, tree, () => listTree(this.repository, tree));
  }

  /** Those of these paths that the tree has, as text. */
  async read({ git, files = {} }: TestTree, paths: string[]): Promise<Map<string, string>> {
    const stored = Object.entries(files).filter(([path]) => paths.includes(path));
    const inGit = await readListed(this.repository, await this.list(git), paths);
    return new Map([
      ...inGit.map(({ path, content }) => [path, String(content)] as const),
      ...stored.map(([path, { digest }]) => [path, String(this.context.project.store.get(digest))] as const),
    ]);
  }

  /**
   * With `again`, the checks run even if their result is known, and what they say is not remembered.
   * `step` is announced only if something must really run.
   */
  async run(tree: TestTree, checks: Check[], { again = false, step = '' } = {}): Promise<Trial> {
    const runs: Run[] = [];
    for (const check of checks) {
      const key = this.#keyOf(tree, check.name);
      const known = again ? undefined : (this.#runs.get(key) ?? this.context.project.memo.get<Run>(key));
      if (step && !known && runs.length === 0) this.context.onStep?.(step);
      const run = known ?? (await runCheck(this, tree, check));
      if (!again) this.#runs.set(key, run);
      runs.push(run);
    }
    const results = new Results(runs);
    for (const file of results.files) if (this.isTest(file)) this.testFiles.add(file);
    return { tree, results };
  }

  /** Caches a trial for later judgements. Only for one whose result was accepted: a fault is never cached. */
  keep({ tree, results }: Trial): void {
    for (const run of results.runs.filter(({ ending }) => ending.kind === 'exited')) {
      this.context.project.memo.set(this.#keyOf(tree, run.check), run);
    }
  }

  #keyOf({ git, files = {} }: TestTree, name: string): string {
    const { check, setup } = this.policy;
    const own = check.find((each) => each.name === name);
    // These two are read from the base rather than from the tree.
    const fromBase = own?.pipeline || (setup.run && setup.inputs.length === 0) ? this.tree : undefined;
    return digestOf({
      run: VERSION,
      git,
      files,
      check: own,
      setup,
      fromBase,
      // Its modules are the tree's, under the base's contracts.
      contracts: own?.pipeline && this.baseTree,
      machine: this.machine,
      stamps: this.#stamps,
    });
  }
}
