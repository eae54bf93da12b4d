import type { CommitId, Repository, TreeId } from '../../kernel/git/repository.ts';
import type { Check } from '../../kernel/policy/checks.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import type { Tree } from '../../kernel/tree.ts';
import { testPaths } from '../../rules/test-paths.ts';
import { matchGlobs, type PathTest } from '../../util/globs.ts';
import { Redactor } from '../../util/redact.ts';
import type { RunKey } from '../cache.ts';
import type { Copies } from '../setup/copies.ts';
import type { JudgeContext } from '../verdict.ts';
import { type Pinned, pinsOf } from './pins.ts';
import { programsOf, type Toolchain, toolchainOf } from './toolchain.ts';
import { type TreeReader, treeReader } from './trees.ts';

/** What a commit says about judging the work that starts from it. */
export interface Base extends TreeReader, Pick<RunKey, 'machine' | 'stamps'>, Pick<Toolchain, 'installers'> {
  context: JudgeContext;
  repository: Repository;
  commit: CommitId;
  baseTree: TreeId;
  /** The base as its checks see it. */
  tree: TreeId;
  /** How any tree is written into a folder. */
  checkout: Pick<Tree, 'base' | 'absent'>;
  policy: Policy;
  programs: string[];
  pins: Pinned[];
  copies: Copies;
  /** The checks that are read per test. */
  suites: Check[];
  isTest: PathTest;
  isModule: PathTest;
  /** Held-out tests, and modules' tests. */
  isHidden: PathTest;
}

export async function openBase(commit: CommitId, context: JudgeContext): Promise<Base> {
  const { repository, sandbox } = context;
  const policy = await context.policyAt(commit);
  const copies = await context.copiesFor(commit, policy.setup.copy);
  const baseTree = await repository.treeOf(commit);
  const trees = treeReader(context);
  const pins = await pinsOf(trees, baseTree, policy);
  const programs = [...pins.map(({ program, version }) => `${program}@${version}`), ...programsOf(policy)];
  const known = { ...trees, context, repository, commit, baseTree, policy, programs, pins };
  const [{ versions, stamps, installers }, modules] = await Promise.all([
    toolchainOf(known),
    context.modulePaths(commit, context),
  ]);
  const [isTest, isModule, isHeldout] = [testPaths(policy), matchGlobs(modules), heldoutPaths(policy)];
  const isHidden = (path: string) => isHeldout(path) || (isModule(path) && isTest(path));
  return {
    ...known,
    context: knowingSecrets(context, copies),
    copies,
    tree: await known.without(baseTree, isHidden),
    machine: { sandbox: sandbox.identity, toolchain: versions },
    stamps,
    installers,
    checkout: { base: baseTree, absent: policy.setup.absent },
    suites: policy.check.filter(({ runner }) => runner),
    isTest,
    isModule,
    isHidden,
  };
}

function knowingSecrets(context: JudgeContext, { secrets }: Copies): JudgeContext {
  if (secrets.length === 0) return context;
  const redactor = new Redactor(secrets);
  const credentials = [...(context.credentials ?? []), ...secrets];
  return { ...context, credentials, hide: (text) => redactor.redact(text) };
}
