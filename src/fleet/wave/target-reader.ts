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
import type { Task } from '../../tasks/task.ts';
import { remembered } from '../../util/collections.ts';
import { AssayError } from '../../util/errors.ts';

type Judge = Pick<TargetState, 'policy' | 'context'>;

/** Finds where the target is now, and the policy and sandbox that go with a commit. */
export class TargetReader {
  /** Set where work lands through pull requests. */
  readonly pulls: PullQueue | undefined;
  readonly #project: Project;
  readonly #branch: string;
  readonly #contexts = new Map<string, Promise<JudgeContext>>();
  #last: { base: CommitId; policy: TrustedPolicy } | undefined;

  /** The branch is fixed for a wave's life, whatever the user checks out meanwhile. */
  constructor(project: Project, branch: string, pulls?: PullQueue) {
    this.pulls = pulls;
    this.#project = project;
    this.#branch = branch;
  }

  async target(hooks: JudgeHooks = {}): Promise<TargetState> {
    await this.pulls?.follow();
    const target = await findTarget(requireRepository(this.#project), this.#branch);
    await followLandings(this.#project);
    const onto = { ...target, ...(await this.at(target.tip, hooks)) };
    this.#requireSameRoute(target, onto.policy);
    return onto;
  }

  /** Undefined for a task that lands on the target, whether or not it names that. */
  featureOf({ options: { onto } }: Task): string | undefined {
    return onto === this.#branch ? undefined : onto;
  }

  /** Where work lands that names this feature branch, or none. */
  async destination(feature: string | undefined, hooks: JudgeHooks = {}): Promise<TargetState> {
    const target = await this.target(hooks);
    if (feature === undefined) return target;
    const repository = requireRepository(this.#project);
    const tip = await requireBranch(repository, feature);
    const isSame = sha256((await readFileAt(repository, tip, POLICY_FILE)) ?? '') === target.policy.digest;
    return {
      branch: feature,
      tip,
      localTip: tip,
      policyFrom: isSame ? undefined : target.tip,
      ...(await this.#under(target, tip)),
    };
  }

  async judgeOf(task: Task, base: CommitId, hooks: JudgeHooks): Promise<Judge> {
    return this.featureOf(task) === undefined ? this.at(base, hooks) : this.#under(await this.target(hooks), base);
  }

  /** The target's policy, for another base. That base's .npmrc may still ask for what the user has not granted. */
  async #under({ policy, context }: Judge, base: CommitId): Promise<Judge> {
    await trustedPolicyAt(this.#project, base, policy);
    return { policy, context: { ...context, policyAt: (commit) => trustedPolicyAt(this.#project, commit, policy) } };
  }

  async at(base: CommitId, hooks: JudgeHooks): Promise<Judge> {
    const policy = this.#last?.base === base ? this.#last.policy : await trustedPolicyAt(this.#project, base);
    this.#last = { base, policy };
    const kind = `${policy.sandbox} ${policy.image}`;
    const context = remembered(this.#contexts, kind, async () =>
      judgeContext(this.#project, await openSandbox(this.#project, policy)),
    );
    return { policy, context: { ...(await context), ...hooks } };
  }

  #requireSameRoute({ remote }: Target, { land }: Policy): void {
    if (remote === this.pulls?.remote && (land.mode === 'pr') === (remote !== undefined)) return;
    throw new AssayError('landing-changed', `[land] has changed on ${this.#branch} since this wave began.`, {
      hint: 'Nothing is lost. Run `assay wave` again.',
    });
  }
}
