// A lane on a worker outlives its wave. The log says where it went, so the next wave takes it up and pays nothing twice.
import type { AgentEvent, Usage } from '../agents/agent.ts';
import type { Assignment, LaneHooks, Proposal } from '../agents/assignment.ts';
import { laneFolder } from '../agents/lane/folder.ts';
import { startTranscript } from '../agents/lane/transcript.ts';
import { NO_USAGE, usageSince } from '../agents/usage.ts';
import { digestOf } from '../kernel/digest.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import type { Project } from '../kernel/project.ts';
import { Backlog } from '../tasks/backlog.ts';
import { ranToAnEnd, type SentLane, type TaskRole } from '../tasks/task.ts';
import { errorCode } from '../util/errors.ts';
import { type Listener, type Requests, sendingAgainIfLost, type Terms } from './requests.ts';

/** After these, nothing is known of the lane, and a later wave may yet collect it. */
const MAY_GO_ON: unknown[] = ['no-cluster', 'no-blobs'];

export class Lanes {
  constructor(
    private readonly project: Project,
    private readonly requests: Requests,
  ) {}

  work(base: CommitId, assignment: Assignment, terms: Terms, hooks: LaneHooks & Listener): Promise<Proposal> {
    const { charge, lane, brief, start, parent } = assignment;
    if (!('task' in charge)) throw new Error('Only the lanes of tasks go to a cluster.');
    const { task, role = 'worker' } = charge;
    const backlog = new Backlog(this.project);
    const key = lane ?? digestOf([base, brief, start]);
    const send = async (): Promise<SentLane> => {
      const trees = [start.git, start.base, parent].flatMap((tree) => tree ?? []);
      const request = await this.requests.write({ kind: 'lane', base, assignment }, terms, trees);
      const sent = { key, request, label: terms.label, keysFrom: terms.policyFrom ?? base };
      backlog.record({ type: 'task.sent', task, role, ...sent });
      return { ...sent, usage: NO_USAGE };
    };
    return sendingAgainIfLost(async () => {
      const earlier = backlog.get(task).sent?.[role];
      const sent = earlier?.key === key ? earlier : await send();
      const transcribe = lane && startTranscript(laneFolder(this.project, lane).transcript);
      const onEvent = (event: AgentEvent) => {
        if (transcribe) transcribe(event);
        hooks.onEvent(event);
      };
      const proposal = await this.receive(task, role, sent, { ...hooks, onEvent });
      // Any other is settled by the event that records it, so that a crash in between loses nothing.
      if (!lane && !ranToAnEnd(proposal)) backlog.record({ type: 'task.recalled', task, role });
      return proposal;
    });
  }

  /** Its usage leaves out what the log has of it already. */
  async receive(task: string, role: TaskRole, sent: SentLane, listener: Listener): Promise<Proposal> {
    const { request, label, keysFrom } = sent;
    let usage = NO_USAGE;
    const onUsage = (total: Usage) => {
      const fresh = usageSince(total, sent.usage);
      // A server that lost its database has the lane begun again, and its count with it.
      if (fresh.inputTokens < usage.inputTokens) return;
      usage = fresh;
      listener.onEvent?.({ kind: 'usage', usage });
    };
    try {
      const call = { request, queue: 'lanes', label } as const;
      const { result, worker } = await this.requests.reply(call, keysFrom, { ...listener, onUsage });
      const proposal = { ...(result as Proposal), usage };
      // A login or a program that fails is one machine's.
      if ('message' in proposal.ending) proposal.ending.message += ` (worker ${worker})`;
      return proposal;
    } catch (error) {
      if (!MAY_GO_ON.includes(errorCode(error)))
        new Backlog(this.project).record({ type: 'task.recalled', task, role });
      throw error;
    }
  }
}
