import type { Extensions, JudgeContext } from '../../judge/verdict.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import { type Policy, policyAt } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { findTarget } from '../../kernel/target.ts';
import { openSandbox } from '../../sandbox/open.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Ground } from '../queue/queue.ts';

/** Finds where the target is now, and the policy and sandbox that go with a commit. */
export class Surveyor {
  readonly #project: Project;
  readonly #branch: string;
  readonly #extensions: Extensions | undefined;
  readonly #sandboxes = new Map<string, Promise<Sandbox>>();
  #last: { base: CommitId; policy: Policy } | undefined;

  /** The branch is fixed for a wave's life, whatever the user checks out meanwhile. */
  constructor(project: Project, branch: string, extensions: Extensions | undefined) {
    this.#project = project;
    this.#branch = branch;
    this.#extensions = extensions;
  }

  async target(hooks: Pick<JudgeContext, 'signal' | 'onStep'> = {}): Promise<Ground> {
    const target = await findTarget(requireRepository(this.#project), this.#branch);
    return { ...target, ...(await this.at(target.tip, hooks)) };
  }

  async at(
    base: CommitId,
    hooks: Pick<JudgeContext, 'signal' | 'onStep'>,
  ): Promise<Pick<Ground, 'policy' | 'context'>> {
    const policy =
      this.#last?.base === base ? this.#last.policy : await policyAt(requireRepository(this.#project), base);
    this.#last = { base, policy };
    const kind = `${policy.sandbox} ${policy.image}`;
    const sandbox = this.#sandboxes.get(kind) ?? openSandbox(this.#project, policy);
    this.#sandboxes.set(kind, sandbox);
    return {
      policy,
      context: { project: this.#project, sandbox: await sandbox, extensions: this.#extensions, ...hooks },
    };
  }
}
