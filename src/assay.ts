// The one front door to tasks, waves, judging, receipts and events. It takes and gives plain data, as `--json` prints it.
// Rooms are loaded when they are first asked for, so that a command loads only what it uses.

import type { WorkerOptions } from './cluster/worker/worker.ts';
import type { JudgeOptions } from './door/judge.ts';
import type { PlanOptions } from './fleet/plan/plan.ts';
import type { Speaker } from './fleet/steer/amend.ts';
import type { WaveOptions } from './fleet/wave/wave.ts';
import { Project, requireRepository } from './kernel/project.ts';
import type { PushRequest } from './repo/hooks/trusted-target.ts';
import type { GivenTask } from './tasks/add.ts';
import { Backlog } from './tasks/backlog.ts';
import { describeTask, type TaskDetail } from './tasks/detail.ts';
import type { TaskEdit } from './tasks/edit.ts';
import { summarize, type TaskSummary } from './tasks/summary.ts';
import type { TaskState } from './tasks/task.ts';

const actions = () => import('./fleet/actions.ts');
const amending = () => import('./fleet/steer/amend.ts');
const deciding = () => import('./fleet/plan/decide.ts');
const events = () => import('./door/events.ts');
const importing = () => import('./tasks/import.ts');
const judging = () => import('./door/judge.ts');
const planning = () => import('./fleet/plan/plan.ts');
const receipts = () => import('./door/receipts.ts');
const waits = () => import('./fleet/waits.ts');
const views = () => import('./fleet/views.ts');

export const LEFT_OUT = 'Uncommitted changes were left out, and this verdict says nothing of them.';

/** The default is the latest. */
export type OfAttempt = { attempt?: number };
export type Door = ReturnType<typeof doorTo>;
export type WaveReport = Awaited<ReturnType<Door['waves']['run']>>;

export async function openAssay(folder?: string): Promise<Door> {
  return doorTo(await Project.open(folder));
}

/** A worker serves any project that a wave sends it, and has none of its own. */
export async function runWorker(options: Omit<WorkerOptions, 'tidy'>): Promise<void> {
  const { collectGarbageIfDue: tidy } = await import('./fleet/gc.ts');
  return (await import('./cluster/worker/worker.ts')).runWorker({ ...options, tidy });
}

/** `signal` stops the work of every call. With `recovers` off, the caller asks for recovery when it sees fit. */
export function doorTo(
  project: Project,
  { recovers = true, signal }: { recovers?: boolean; signal?: AbortSignal } = {},
) {
  /** So that no call tells of a lane that is not there. */
  const recovered = async () => {
    if (!recovers) return project;
    requireRepository(project);
    if (new Backlog(project).unsettled().length > 0) await (await import('./fleet/wave/recover.ts')).recover(project);
    else await (await import('./queue/landings.ts')).followLandings(project);
    return project;
  };
  const taskOf = async (id: string) => new Backlog(await recovered()).get(id);
  const show = async (id: string, audience: 'person' | 'agent'): Promise<TaskDetail> => {
    const task = await taskOf(id);
    const [summary] = task.state === 'queued' ? await (await waits()).summariesOf(project, [task]) : [];
    return { ...describeTask(project, task, audience), ...summary };
  };
  const patchOf = async (id: string, attempt?: number, options?: { binary: boolean }) =>
    (await import('./fleet/diff.ts')).patchOf(project, await taskOf(id), attempt, options);
  const stopping = (own?: AbortSignal) => AbortSignal.any([signal ?? [], own ?? []].flat());
  /** A room's function, for this project. */
  const bind =
    <Args extends unknown[], Result>(
      load: () => Promise<(project: Project, ...args: Args) => Result>,
      before?: () => Promise<unknown>,
    ) =>
    async (...args: Args): Promise<Awaited<Result>> => {
      await before?.();
      return await (await load())(project, ...args);
    };
  const add = bind(async () => (await import('./tasks/add.ts')).addTasks, recovered);

  return {
    tasks: {
      add: async (task: GivenTask) => (await add([task])).map(summarize)[0] as TaskSummary,
      /** Adds all that a TOML backlog or a Markdown checklist holds, or nothing. */
      import: bind(async () => (await importing()).importFile, recovered),
      /** Has an agent split a goal into tasks. None is added until the plan's `file` is imported. */
      plan: async (goal: string, options: PlanOptions = {}) =>
        (await planning()).makePlan(await recovered(), goal, { ...options, signal: stopping(options.signal) }),
      async list({ states }: { states?: TaskState[] } = {}) {
        const all = new Backlog(await recovered()).all();
        return {
          tasks: await (await waits()).summariesOf(
            project,
            all.filter(({ state }) => states?.includes(state) ?? true),
          ),
        };
      },
      /** For a person, so it tells of held-out tests. */
      show: (id: string) => show(id, 'person'),
      /** Of a task that is queued, failed or cancelled. */
      edit: async (id: string, edit: TaskEdit) =>
        summarize(await (await import('./tasks/edit.ts')).editTask(await recovered(), id, edit)),
      async diff(id: string, options: OfAttempt = {}) {
        const { attempt, patch } = await patchOf(id, options.attempt);
        return { attempt, diff: patch.toString() };
      },
      async logs(id: string, { attempt, examiner }: OfAttempt & { examiner?: boolean } = {}) {
        const { transcriptOf, examinerTranscriptOf } = await import('./fleet/lanes/transcript.ts');
        return (examiner ? examinerTranscriptOf : transcriptOf)(project, await taskOf(id), attempt);
      },
      /** With `attempt`, only if that is still the one that waits. The next wave lands it. */
      approve: async (id: string, { attempt }: OfAttempt = {}) =>
        summarize(await (await actions()).approveTask(await recovered(), id, attempt)),
      retry: async (id: string, { note }: { note?: string } = {}) =>
        summarize(await (await actions()).retryTask(await recovered(), id, note)),
      answer: async (id: string, text: string, speaker?: Speaker) =>
        summarize(await (await amending()).answerTask(await recovered(), id, text, speaker)),
      /** Has it go on from its last work. If it has landed, this gives a new task that follows it up. */
      amend: async (id: string, text: string, speaker?: Speaker) =>
        summarize(await (await amending()).amendTask(await recovered(), id, text, speaker)),
      /** Makes a person's commit its next attempt, which the next wave judges. */
      submit: async (id: string, revision?: string) =>
        summarize(await (await import('./fleet/steer/submit.ts')).submitWork(await recovered(), id, revision)),
      /** Adds a task that reverts it, which the next wave judges. `dependents` are the tasks that stand on it. */
      async revert(id: string) {
        const { revert, dependents } = await (await import('./fleet/steer/revert.ts')).revertTask(
          await recovered(),
          id,
        );
        return { revert: summarize(revert), dependents: dependents.map(summarize) };
      },
      cancel: async (id: string) => summarize(await (await actions()).cancelTask(await recovered(), id)),
      /** Makes held-out tests visible. If the task has landed, `carrier` names a new one that lands them. */
      async promote(id: string, named?: string[]) {
        const { files, carrier } = await (await import('./fleet/promote.ts')).promoteTests(
          await recovered(),
          id,
          named,
        );
        return { id, files, carrier: carrier?.id };
      },
      /** `most` bounds each of its lists. */
      status: bind(async () => (await import('./fleet/status.ts')).statusOf, recovered),
      /** What landed, failed and was spent `since` a time such as "12h", and all that waits. */
      report: bind(async () => (await import('./fleet/report.ts')).reportOn, recovered),
      incidents: bind(async () => (await import('./tasks/incidents/ledger.ts')).incidentLedger, recovered),
    },
    waves: {
      /** Works the backlog until nothing can move. `unjudged` names the tasks that a fault of the machine held up. */
      async run(options: WaveOptions = {}) {
        const { runWave } = await import('./fleet/wave/wave.ts');
        const wave = { ...options, signal: stopping(options.signal) };
        const { tasks, stop = null } = await runWave(await recovered(), wave);
        const unjudged = tasks.filter(({ state, attempts }) => state === 'queued' && attempts.at(-1)?.error);
        return {
          tasks: await (await waits()).summariesOf(project, tasks),
          stop,
          unjudged: unjudged.map(({ id }) => id),
        };
      },
    },
    judge: {
      /** Judges a commit that anyone made, by default HEAD, and signs its receipt. It lands nothing. */
      commit: async (revision?: string, options: JudgeOptions = {}) =>
        (await judging()).judgeRevision(project, revision, { ...options, signal: stopping(options.signal) }),
      /** Judges the checkout with its uncommitted changes. It signs nothing, and changes no file, index or ref. */
      worktree: async (options: JudgeOptions = {}) =>
        (await judging()).judgeWorktree(project, { ...options, signal: stopping(options.signal) }),
      /** Lets work land while the tests that fail on the target still do. The next wave lands the `freed` tasks. */
      accept: async (options: { signal?: AbortSignal } = {}) =>
        (await import('./fleet/accept.ts')).acceptFailures(await recovered(), {
          signal: stopping(options.signal),
        }),
    },
    receipts: {
      /** What a commit's receipt says, unverified. */
      show: bind(async () => (await receipts()).show),
      /** Rejects unless the receipt holds. One that holds may still say `needs-approval`, in `predicate.verdict`. */
      verify: bind(async () => (await receipts()).verify),
      verifyFile: bind(async () => (await receipts()).verifyFile),
    },
    events: {
      /** Oldest first. */
      list: bind(async () => (await events()).list),
      /** Checks the log, or an export of it. */
      verify: bind(async () => (await events()).verify),
      note: bind(async () => (await events()).note),
    },
    /** What only the command, the dashboard and MCP need. The library leaves it out, so it changes freely. */
    internal: {
      recover: bind(async () => (await import('./fleet/wave/recover.ts')).recover),
      requireReady: bind(async () => (await import('./fleet/wave/preflight.ts')).requireReady, recovered),
      nextPolicy: bind(async () => (await import('./fleet/wave/preflight.ts')).nextPolicy),
      importIssues: bind(async () => (await import('./github/issues.ts')).importIssues, recovered),
      examineGitHub: bind(async () => (await import('./github/doctor.ts')).examineGitHub),
      showToAgent: (id: string) => show(id, 'agent'),
      branches: bind(async () => (await import('./tasks/branch-choice.ts')).branchChoice),
      patchOf,
      waiting: bind(async () => (await import('./fleet/waiting.ts')).waitingTasks, recovered),
      importChecklist: bind(async () => (await importing()).importChecklist, recovered),
      editPlan: bind(async () => (await deciding()).editPlan),
      acceptPlan: bind(async () => (await deciding()).acceptPlan, recovered),
      discardPlan: bind(async () => (await deciding()).discardPlan),
      rereadPlan: bind(async () => (await planning()).rereadPlan),
      checkOut: async (id: string, attempt?: number) =>
        (await import('./tasks/checkout.ts')).checkOutWork(project, await taskOf(id), attempt),
      taskPage: bind(async () => (await views()).taskPage, recovered),
      viewTask: bind(async () => (await import('./fleet/task-view.ts')).viewTask, recovered),
      viewExam: bind(async () => (await import('./fleet/task-view.ts')).viewExam),
      inbox: bind(async () => (await import('./fleet/inbox.ts')).inboxOf, recovered),
      reachOfWaves: bind(async () => (await import('./fleet/wave/lock.ts')).reachOfWaves),
      overview: bind(async () => (await views()).overviewOf, recovered),
      pulse: bind(async () => (await views()).pulseOf, recovered),
      incidentEvidence: bind(async () => (await views()).incidentEvidence),
      collectGarbage: bind(async () => (await import('./fleet/gc.ts')).collectGarbage),
      judgePush: async (push: PushRequest, hooks: Omit<JudgeOptions, 'base'>) =>
        (await import('./repo/hooks/pre-push.ts')).judgePush(project, push, hooks),
      isReceiptFile: bind(async () => (await receipts()).isFile),
      showReceiptFile: bind(async () => (await receipts()).showFile),
      signFile: bind(async () => (await receipts()).sign),
      exportLog: bind(async () => (await events()).exportLines),
      rebuildLog: bind(async () => (await events()).rebuild),
      restoreLog: bind(async () => (await events()).restore),
      restartLog: bind(async () => (await import('./fleet/restore.ts')).restartLog),
    },
  };
}
