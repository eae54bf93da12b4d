import type { PullQueue } from '../../github/queue.ts';
import type { Extensions, JudgeContext } from '../../judge/verdict.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { findTarget, type Target } from '../../kernel/target.ts';
import { type TrustedPolicy, trustedPolicyAt } from '../../kernel/trust/trusted.ts';
import { followLandings } from '../../queue/landings.ts';
import type { TargetState } from '../../queue/queue.ts';
import { openSandbox } from '../../sandbox/open.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { remembered } from '../../util/collections.ts';
import { AssayError } from '../../util/errors.ts';

/** Finds where the target is now, and the policy and sandbox that go with a commit. */
export class TargetReader {
  /** Set where work lands through pull requests. */
  readonly pulls: PullQueue | undefined;
  readonly #project: Project;
  readonly #branch: string;
  readonly #extensions: Extensions | undefined;
  readonly #sandboxes = new Map<string, Promise<Sandbox>>();
  #last: { base: CommitId; policy: TrustedPolicy } | undefined;

  /** The branch is fixed for a wave's life, whatever the user checks out meanwhile. */
  constructor(project: Project, branch: string, extensions: Extensions | undefined, pulls?: PullQueue) {
    this.pulls = pulls;
    this.#project = project;
    this.#branch = branch;
    this.#extensions = extensions;
  }

  async target(hooks: Pick<JudgeContext, 'signal' | 'onStep'> = {}): Promise<TargetState> {
    await this.pulls?.follow();
    const target = await findTarget(requireRepository(this.#project), this.#branch);
    await followLandings(this.#project);
    const onto = { ...target, ...(await this.at(target.tip, hooks)) };
    this.#requireSameRoute(target, onto.policy);
    return onto;
  }

  async at(
    base: CommitId,
    hooks: Pick<JudgeContext, 'signal' | 'onStep'>,
  ): Promise<Pick<TargetState, 'policy' | 'context'>> {
    const policy = this.#last?.base === base ? this.#last.policy : await trustedPolicyAt(this.#project, base);
    this.#last = { base, policy };
    const kind = `${policy.sandbox} ${policy.image}`;
    const sandbox = remembered(this.#sandboxes, kind, () => openSandbox(this.#project, policy));
    return {
      policy,
      context: { project: this.#project, sandbox: await sandbox, extensions: this.#extensions, ...hooks },
    };
  }

  #requireSameRoute({ remote }: Target, { land }: Policy): void {
    if (remote === this.pulls?.remote && (land.mode === 'pr') === (remote !== undefined)) return;
    throw new AssayError('landing-changed', `[land] has changed on ${this.#branch} since this wave began.`, {
      hint: 'Nothing is lost. Run `assay wave` again.',
    });
  }
}
