import type { Assignment, LaneHooks, Proposal } from '../agents/assignment.ts';
import { workInLane } from '../agents/lane/work.ts';
import { openAgent } from '../agents/open.ts';
import { laneSetupFor } from '../judge/lane-setup.ts';
import { type Judge, judgeHere } from '../judge/questions.ts';
import type { JudgeContext } from '../judge/verdict.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import type { Project } from '../kernel/project.ts';
import type { TrustedPolicy } from '../kernel/trust/trusted.ts';
import { orElse } from '../util/errors.ts';

/** Where a task's lanes and its judge run. Nothing else differs between a wave on one machine and on a cluster. */
export interface Site extends Judge {
  /** Throws where it can tell that the agent would not start. */
  requireAgent(name: string): void;
  /** The lane gets all that it takes to run the base's checks. Call it through `overseeLane`. */
  work(base: CommitId, assignment: Assignment, hooks: LaneHooks): Promise<Proposal>;
}

export function thisMachine(project: Project, policy: TrustedPolicy, context: JudgeContext): Site {
  return {
    // Work that is taken up again may come from an agent whose key this process was not given.
    ...judgeHere(context, (name) => orElse(() => openAgent(policy, name).credentials(), [])),
    requireAgent: (name) => void openAgent(policy, name),
    async work(base, assignment, hooks) {
      const { signal, onStep } = this;
      const mayInstall = assignment.role !== 'reviewer';
      const setup = await laneSetupFor(base, { ...context, signal, onStep }, { mayInstall });
      const { mounts: dependencies, withServices, secrets, ...tools } = setup;
      const place = { project, policy, store: project.store, dependencies, secrets };
      return withServices((sandbox) => workInLane({ ...assignment, ...tools }, { ...place, sandbox, ...hooks }));
    },
  };
}
