// A lane on a worker outlives its wave. The log says where it went, so the next wave takes it up and pays nothing twice.
import type { AgentEvent, Usage } from '../agents/agent.ts';
import type { Assignment, LaneHooks, Proposal } from '../agents/assignment.ts';
import { laneFolder } from '../agents/lane/folder.ts';
import { startTranscript } from '../agents/lane/transcript.ts';
import { logSpend } from '../agents/oversight/spend.ts';
import { addUsage, NO_USAGE, usageSince } from '../agents/usage.ts';
import { digestOf } from '../kernel/digest.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import type { Project } from '../kernel/project.ts';
import { Backlog } from '../tasks/backlog.ts';
import { ranToAnEnd, type SentLane, type TaskRole } from '../tasks/task.ts';
import { errorCode } from '../util/errors.ts';
import { type Listener, type RemoteSettings, type Requests, sendingAgainIfLost } from './requests.ts';

/** After these, nothing is known of the lane, and a later wave may yet collect it. */
const MAY_GO_ON: unknown[] = ['no-cluster', 'no-blobs'];

export class Lanes {
  constructor(
    private readonly project: Project,
    private readonly requests: Requests,
  ) {}

  work(base: CommitId, assignment: Assignment, terms: RemoteSettings, hooks: LaneHooks & Listener): Promise<Proposal> {
    const { charge, lane, start, parent } = assignment;
    if (!('task' in charge)) throw new Error('Only the lanes of tasks go to a cluster.');
    const { task, role = 'worker' } = charge;
    const backlog = new Backlog(this.project);
    // Not its brief, which may list mutants, and each verdict tries as many of those as its time allows.
    const key = lane ?? digestOf([base, start]);
    const send = async (): Promise<SentLane> => {
      const trees = [start.git, start.base, parent].flatMap((tree) => tree ?? []);
      const request = await this.requests.write({ kind: 'lane', base, assignment }, terms, trees);
      const sent = { key, request, label: terms.label, keysFrom: terms.policyFrom ?? base };
      backlog.record({ type: 'task.sent', task, role, ...sent });
      return { ...sent, usage: NO_USAGE };
    };
    let spent = NO_USAGE;
    return sendingAgainIfLost(async () => {
      const earlier = backlog.get(task).sent?.[role];
      if (earlier && earlier.key !== key) await this.recall(task, role, earlier);
      const sent = earlier?.key === key ? earlier : await send();
      const transcribe = lane && startTranscript(laneFolder(this.project, lane).transcript);
      // A lane whose reply was lost has cost something too.
      const lost = spent;
      const onEvent = (event: AgentEvent) => {
        if (transcribe) transcribe(event);
        if (event.kind === 'usage') spent = addUsage(lost, event.usage);
        hooks.onEvent(event.kind === 'usage' ? { ...event, usage: spent } : event);
      };
      const proposal = { ...(await this.#receive(task, role, sent, { ...hooks, onEvent })), usage: spent };
      // Any other is settled by the event that records it, so that a crash in between loses nothing.
      if (!lane && !ranToAnEnd(proposal)) backlog.record({ type: 'task.recalled', task, role });
      return proposal;
    });
  }

  /** Ends a lane that nothing waits for, and logs what it cost. Undefined where no work came back. */
  async recall(task: string, role: TaskRole, sent: SentLane): Promise<Proposal | undefined> {
    const charge = { type: 'task.spent', task, role: role === 'worker' ? undefined : role } as const;
    let logged = NO_USAGE;
    const onEvent = (event: AgentEvent) => {
      if (event.kind !== 'usage') return;
      logSpend(this.project, charge, usageSince(event.usage, logged));
      logged = event.usage;
    };
    return this.#receive(task, role, sent, { signal: AbortSignal.abort(), onEvent }).catch(() => undefined);
  }

  /** The usage that it tells of leaves out what the log has already. */
  async #receive(task: string, role: TaskRole, sent: SentLane, listener: Listener): Promise<Proposal> {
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
      const proposal = result as Proposal;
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
