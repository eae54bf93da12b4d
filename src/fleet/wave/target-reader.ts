import type { Cluster } from '../../cluster/cluster.ts';
import type { PullQueue } from '../../github/queue.ts';
import type { JudgeContext, JudgeHooks } from '../../judge/verdict.ts';
import { judgeContext } from '../../judging/context.ts';
import { sha256 } from '../../kernel/digest.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import { readFileAt } from '../../kernel/git/trees.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import { POLICY_FILE } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { findTarget, type Target } from '../../kernel/target.ts';
import { type TrustedPolicy, trustedPolicyAt } from '../../kernel/trust/trusted.ts';
import { followLandings } from '../../queue/landings.ts';
import type { TargetState } from '../../queue/queue.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { requireBranch } from '../../tasks/destination.ts';
import { type Site, thisMachine } from '../../tasks/site.ts';
import type { Task } from '../../tasks/task.ts';
import { remembered } from '../../util/collections.ts';
import { AssayError } from '../../util/errors.ts';

type PolicyAndSite = { policy: TrustedPolicy; site: Site };
/** On a cluster, only workers with the label are asked. */
export type Asker = JudgeHooks & { label?: string };

/** Finds where the target is now, and the policy and site that go with a commit. */
export class TargetReader {
  /** Set where work lands through pull requests. */
  readonly pulls: PullQueue | undefined;
  /** Set where lanes and the judge run on other machines. */
  readonly cluster: Cluster | undefined;
  readonly #project: Project;
  readonly #branch: string;
  readonly #contexts = new Map<string, Promise<JudgeContext>>();
  #last: { base: CommitId; policy: TrustedPolicy } | undefined;

  /** The branch is fixed for a wave's life, whatever the user checks out meanwhile. */
  constructor(project: Project, branch: string, pulls?: PullQueue, cluster?: Cluster) {
    this.cluster = cluster;
    this.pulls = pulls;
    this.#project = project;
    this.#branch = branch;
  }

  async target(asker: Asker = {}): Promise<TargetState> {
    await this.pulls?.follow();
    const target = await findTarget(requireRepository(this.#project), this.#branch);
    await followLandings(this.#project);
    const { policy, site } = await this.at(target.tip, asker);
    this.#requireSameRoute(target, policy);
    return { ...target, policy, judge: site };
  }

  /** Undefined for a task that lands on the target, whether or not it names that. */
  featureOf({ options: { onto } }: Task): string | undefined {
    return onto === this.#branch ? undefined : onto;
  }

  /** Where work lands that names this feature branch, or none. */
  async destination(feature: string | undefined, asker: Asker = {}): Promise<TargetState> {
    const target = await this.target(asker);
    if (feature === undefined) return target;
    const repository = requireRepository(this.#project);
    const tip = await requireBranch(repository, feature);
    const isSame = sha256((await readFileAt(repository, tip, POLICY_FILE)) ?? '') === target.policy.digest;
    const { policy, site } = await this.#under(target, tip, asker);
    return {
      branch: feature,
      tip,
      localTip: tip,
      policyFrom: isSame ? undefined : target.tip,
      policy,
      judge: site,
    };
  }

  async siteOf(task: Task, base: CommitId, hooks: JudgeHooks): Promise<PolicyAndSite> {
    const asker = { ...hooks, label: task.options.label };
    return this.featureOf(task) === undefined ? this.at(base, asker) : this.#under(await this.target(), base, asker);
  }

  /** The target's policy, for another base. That base's setup files may still ask for what the user has not granted. */
  async #under({ policy, tip }: TargetState, base: CommitId, asker: Asker): Promise<PolicyAndSite> {
    await trustedPolicyAt(this.#project, base, policy);
    return { policy, site: await this.#open(policy, asker, tip) };
  }

  async at(base: CommitId, asker: Asker): Promise<PolicyAndSite> {
    const policy = this.#last?.base === base ? this.#last.policy : await trustedPolicyAt(this.#project, base);
    this.#last = { base, policy };
    return { policy, site: await this.#open(policy, asker) };
  }

  async #open(policy: TrustedPolicy, { label, ...hooks }: Asker, policyFrom?: CommitId): Promise<Site> {
    if (this.cluster) return this.cluster.site({ policy, policyFrom, label }, hooks);
    const project = this.#project;
    const context = await remembered(this.#contexts, `${policy.sandbox} ${policy.image}`, async () =>
      judgeContext(project, await openSandbox(project, policy)),
    );
    const policyAt = policyFrom ? (commit: CommitId) => trustedPolicyAt(project, commit, policy) : context.policyAt;
    return thisMachine(project, policy, { ...context, ...hooks, policyAt });
  }

  #requireSameRoute({ remote }: Target, { land }: Policy): void {
    if (remote === this.pulls?.remote && (land.mode === 'pr') === (remote !== undefined)) return;
    throw new AssayError('landing-changed', `[land] has changed on ${this.#branch} since this wave began.`, {
      hint: 'Nothing is lost. Run `assay wave` again.',
    });
  }
}
