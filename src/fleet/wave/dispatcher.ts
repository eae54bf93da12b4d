import { unknownAgent } from '../../agents/names.ts';
import { activePauses, type Pause } from '../../agents/oversight/pauses.ts';
import { spentDayBudget } from '../../agents/oversight/spend.ts';
import type { Project } from '../../kernel/project.ts';
import type { Reason } from '../../kernel/reason.ts';
import { branchRoute } from '../../queue/branch-route.ts';
import { landTasks, type TargetState } from '../../queue/queue.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { examinerOf, wantsExam } from '../../tasks/exam.ts';
import type { Task } from '../../tasks/task.ts';
import { overBudget } from '../../tasks/task.ts';
import { groupBy, remembered } from '../../util/collections.ts';
import { notify } from '../notify.ts';
import { Backoff } from './backoff.ts';
import { isWorthGathering } from './gather.ts';
import { reasonFor, runJob } from './job.ts';
import { oncePerHead } from './per-head.ts';
import type { Stop, WaveProgress } from './progress.ts';
import { awaitsVerdict, claim, readyTasks } from './schedule.ts';
import type { Asker, TargetReader } from './target-reader.ts';
import type { WorkResult } from './work.ts';

const QUEUE = Symbol('the merge queue');

export interface DispatchOptions {
  wave: string;
  lanes?: number;
  watch?: boolean;
  scope: Set<string> | undefined;
  onProgress(progress: WaveProgress): void;
}

/** Starts whatever can start: lanes for ready tasks, and the merge queue for admitted ones. */
export class Dispatcher {
  readonly #backlog: Backlog;
  readonly #backoff: Backoff;
  readonly #ready: () => Task[];
  readonly #active = new Map<string | typeof QUEUE, { controller: AbortController; done: Promise<void> }>();
  #laneLimit = 0;
  /** Something has ended since the last dispatch began. */
  #stale = false;
  /** A task could not start because another has its paths. */
  #clashed = false;
  /** A task could not start or land because there is no worker for it. */
  #lacksWorker = false;
  #wake = () => {};
  #crash: { error: unknown } | undefined;

  constructor(
    private readonly project: Project,
    private readonly targets: TargetReader,
    private readonly options: DispatchOptions,
  ) {
    this.#backlog = new Backlog(project);
    this.#ready = oncePerHead(project, () => readyTasks(this.#backlog));
    this.#backoff = new Backoff(options.watch ?? false);
  }

  get wave(): string {
    return this.options.wave;
  }

  /** `busy` means that something is running or will soon be able to. Otherwise `stop` says what holds up the rest. */
  async dispatch(): Promise<{ busy: boolean; stop?: Stop }> {
    if (this.#crash) throw this.#crash.error;
    [this.#stale, this.#lacksWorker] = [false, false];
    const { seq } = this.project.log.head();
    this.#abortWithdrawn();
    const heldUp = this.#backoff.stop ?? (await this.#startLanes());
    this.#startQueue();
    const changed = this.#stale || seq !== this.project.log.head().seq;
    const waits = heldUp?.cause === 'paused' ? this.#backoff.waitsFor(heldUp.pauses) : false;
    const polls = !this.#backoff.stop?.inARow && this.#landable().some(({ id }) => this.targets.pulls?.nextLook(id));
    const awaited = (task: Task) => task.wave && (this.#clashed || this.#inScope(task));
    const elsewhere = !this.#backoff.stop && this.options.lanes !== 0 && this.#backlog.unsettled().some(awaited);
    return {
      busy: this.#active.size > 0 || changed || waits || polls || elsewhere || this.#lacksWorker,
      stop: heldUp ?? this.#backoff.givenUp,
    };
  }

  untilSomethingEnds(timeoutMs: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const timer = setTimeout(wake, this.#stale || signal?.aborted ? 0 : timeoutMs);
      signal?.addEventListener('abort', wake);
      this.#wake = wake;
    });
  }

  /** Resolves once every lane's work has been put away. */
  async abort(why: string): Promise<void> {
    for (const { controller } of this.#active.values()) controller.abort(new Error(why));
    await Promise.all([...this.#active.values()].map(({ done }) => done));
  }

  #abortWithdrawn(): void {
    for (const [id, { controller }] of this.#active) {
      const task = id === QUEUE ? undefined : this.#backlog.get(id);
      if (task?.wave && task.state !== 'running') controller.abort(new Error('The task was cancelled.'));
    }
  }

  #startQueue(): void {
    if (this.#active.has(QUEUE) || this.#backoff.stop?.inARow) return;
    const landable = this.#landable();
    // One that waited in the queue for a worker with its label would hold up all the others.
    const tasks = landable.filter(({ options }) => this.targets.cluster?.lanesFor(options.label) !== 0);
    this.#lacksWorker ||= tasks.length < landable.length;
    if (isWorthGathering(this.project, tasks, this.wave, this.#laneLimit - this.#lanesInUse())) return;
    const { pulls } = this.targets;
    if (tasks.every(({ id }) => (pulls?.nextLook(id) ?? 0) > Date.now())) return;
    const ids = tasks.sort((a, b) => a.since.localeCompare(b.since)).map(({ id }) => id);
    this.#start(QUEUE, async (signal) => {
      for (const task of ids) this.options.onProgress({ kind: 'step', task, step: 'landing' });
      for (const [feature, onBranch] of groupBy(tasks, (task) => this.targets.featureOf(task))) {
        for (const [label, group] of groupBy(onBranch, ({ options }) => this.targets.cluster && options.label))
          await this.#land(group, feature, { signal, label });
      }
      for (const before of tasks) {
        const task = this.#backlog.get(before.id);
        if (task.state === 'failed') await this.#tell(task, `failed: ${task.why}`);
        if (task.state !== 'admitted' || signal.aborted || pulls?.nextLook(task.id)) continue;
        this.#backoff.putAside(task);
        if (task.why !== before.why) await this.#tell(task, `cannot land: ${task.why}`);
      }
    });
  }

  /** A feature branch is the user's own, so it is moved even where the target takes pull requests. */
  async #land(tasks: Task[], feature: string | undefined, asker: Asker & { signal: AbortSignal }): Promise<void> {
    const [ids, { signal }] = [tasks.map(({ id }) => id), asker];
    const pulls = feature === undefined && this.targets.pulls;
    const survey = () => this.targets.destination(feature, asker);
    try {
      await (pulls
        ? pulls.land(ids, survey, signal)
        : landTasks(this.project, ids, survey, branchRoute(this.project), signal));
    } catch (error) {
      if (signal.aborted) return;
      const reason = reasonFor(error);
      for (const task of ids) this.#backlog.recordIf('admitted', { type: 'task.blocked', task, why: reason.message });
      if (feature === undefined) this.#backoff.sawError(ids.join(), [reason], false);
    }
  }

  async #startLanes(): Promise<Stop | undefined> {
    const { cluster } = this.targets;
    this.#clashed = false;
    if (cluster) this.#laneLimit = this.options.lanes ?? cluster.lanesFor();
    if (this.options.lanes === 0 || (this.#lanesInUse() > 0 && this.#lanesInUse() >= this.#laneLimit)) return undefined;
    // Read before the target is, so that what they come after is on the tip that they start from.
    const ready = this.#backoff.inOrder(
      this.#ready().filter((task) => this.#inScope(task) && !this.#active.has(task.id)),
    );
    if (ready.length === 0) return undefined;
    this.#lacksWorker = !ready.some((task) => this.#hasWorker(task));
    if (this.#lacksWorker) return undefined;
    const landing = this.#landable();
    const target = await this.targets.target();
    const features = new Map<string, Promise<TargetState | Reason>>();
    const { limits } = target.policy;
    if (!cluster) this.#laneLimit = this.options.lanes ?? limits.lanes;
    const pauses = activePauses(this.project);
    const inTheWay = new Set<Pause>();
    const spentBudget = spentDayBudget(this.project, limits);
    let heldUp: Stop | undefined;

    for (const task of ready) {
      if (this.#lanesInUse() >= this.#laneLimit) break;
      if (!this.#hasWorker(task)) continue;
      const feature = this.targets.featureOf(task);
      const onto =
        feature === undefined
          ? target
          : await remembered(features, feature, () => this.targets.destination(feature).catch(reasonFor));
      if ('code' in onto) {
        await this.#fail(task, onto.message);
        continue;
      }
      const agents = agentsNeeded(task, onto);
      const pause = pauses.find(({ agent }) => agents.includes(agent));
      const why =
        agents.length > 0 && (unknownAgent(onto.policy, task.options.agent)?.message ?? overBudget(task, onto.policy));
      if (why) await this.#fail(task, why);
      else if (pause) inTheWay.add(pause);
      else if (agents.length > 0 && spentBudget) heldUp ??= { cause: 'day-budget', ...spentBudget };
      else if (!this.#claimAndStart(task, onto, [...landing, ...this.#landable()])) this.#clashed = true;
    }
    return heldUp ?? (inTheWay.size > 0 ? { cause: 'paused', pauses: [...inTheWay] } : undefined);
  }

  /** A task that asks for a label takes no lane of the wave's until a worker with that label has one for it. */
  #hasWorker({ options: { label } }: Task): boolean {
    const lanes = this.targets.cluster?.lanesFor(label) ?? Infinity;
    if (label === undefined || lanes === Infinity) return lanes > 0;
    return this.#backlog.unsettled().filter(({ options }) => options.label === label).length < lanes;
  }

  #claimAndStart(seen: Task, { policy, tip }: TargetState, landing: Task[]): boolean {
    const agent = seen.options.agent ?? policy.agent;
    const hasCluster = this.targets.cluster !== undefined;
    const task = this.project.log.transaction(() =>
      claim(this.#backlog, seen, { wave: this.options.wave, agent, tip, landing, hasCluster }),
    );
    if (!task) return false;
    const { onProgress } = this.options;
    this.#start(task.id, async (signal) => {
      const result = await runJob(this.project, this.targets, task, {
        signal,
        onStep: (step) => onProgress({ kind: 'step', task: task.id, step }),
        onAgentEvent: (event) => onProgress({ kind: 'agent', task: task.id, event }),
      });
      await this.#afterJob(this.#backlog.get(task.id), result);
    });
    return true;
  }

  async #afterJob(task: Task, result: WorkResult): Promise<void> {
    if (this.#backoff.saw(task, result) === 'given-up') await this.#tell(task, `cannot run: ${task.why}`);
    if (task.state === 'needs-answer') await this.#tell(task, 'needs an answer.', task.attempts.at(-1)?.lane?.question);
    if (task.state === 'needs-approval') await this.#tell(task, 'needs approval.');
    if (task.state === 'failed') await this.#tell(task, `failed: ${task.why}`);
  }

  async #fail(task: Task, why: string): Promise<void> {
    if (this.#backlog.recordIf('queued', { type: 'task.failed', task: task.id, why }))
      await this.#tell(task, `failed: ${why}`);
  }

  async #tell({ id }: Task, what: string, question?: string): Promise<void> {
    const problems = await notify(this.project, {
      event: 'needs-person',
      task: id,
      text: `Task ${id} ${what}`,
      question,
    });
    for (const text of problems) this.options.onProgress({ kind: 'notice', text });
  }

  #start(key: string | typeof QUEUE, body: (signal: AbortSignal) => Promise<void>): void {
    const controller = new AbortController();
    const done = body(controller.signal)
      .catch((error) => {
        this.#crash ??= { error };
      })
      .finally(() => {
        this.#active.delete(key);
        this.#stale = true;
        this.#wake();
      });
    this.#active.set(key, { controller, done });
  }

  #landable(): Task[] {
    return this.#backlog.inState('admitted').filter((task) => this.#inScope(task) && this.#backoff.allows(task));
  }

  #lanesInUse(): number {
    return this.#active.size - Number(this.#active.has(QUEUE));
  }

  #inScope({ id }: Task): boolean {
    return this.options.scope?.has(id) ?? true;
  }
}

/** The agents that its next step would pay. Judging finished work pays none, but for an exam or a review. */
function agentsNeeded(task: Task, { policy, tip }: TargetState): string[] {
  const agent = task.options.agent ?? policy.agent;
  const examiner = wantsExam(task, policy) && !overBudget(task, policy) && examinerOf(task, policy);
  const needed = [!awaitsVerdict(task, tip) && agent, examiner, task.options.review && (policy.reviewer ?? agent)];
  return needed.flatMap((name) => name || []);
}
