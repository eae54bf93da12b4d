import type { CommitId } from '../kernel/git/repository.ts';
import { POLICY_FILE, policyAt } from '../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { landTasks, type TargetState } from '../queue/queue.ts';
import { fetchRefs } from '../repo/sync/remote.ts';
import { Backlog } from '../tasks/backlog.ts';
import type { Task } from '../tasks/task.ts';
import { AssayError, ignoring } from '../util/errors.ts';
import { withLock } from '../util/locks.ts';
import { accessTo } from './access.ts';
import { GitHubClient, Outage } from './client.ts';
import { isSetback, type PullContext } from './context.ts';
import { GitHub } from './github.ts';
import { retract } from './publish.ts';
import { pullRoute } from './route.ts';
import { Schedule } from './schedule.ts';

/** How old the tip that a lane starts from may be. */
const FOLLOW_MS = 15_000;

/** A wave's merge queue in `pr` mode: the same queue, on a route through GitHub. */
export class PullQueue {
  readonly #schedule = new Schedule();
  #fetchedAt = 0;
  #waitMs = 0;

  private constructor(
    private readonly project: Project,
    private readonly client: GitHubClient,
    readonly remote: string,
    private readonly branch: string,
  ) {}

  /** Throws what would stop every landing, before any agent is paid. */
  static async open(project: Project, remote: string, branch: string): Promise<PullQueue> {
    const repository = requireRepository(project);
    const queue = new PullQueue(project, new GitHubClient(await accessTo(repository, remote)), remote, branch);
    const policy = await policyAt(repository, await queue.#fetchTarget()).catch(ignoring('no-policy'));
    if (policy?.land.mode !== 'pr') {
      throw new AssayError('no-policy', `Your ${branch} says mode = "pr", and ${remote}/${branch} does not.`, {
        hint: `Work is judged by the ${POLICY_FILE} on ${remote}/${branch}. Get yours there, or pull theirs.`,
      });
    }
    // A token that is refused now would be refused at the end too. An outage may be over by then.
    await GitHub.open(queue.client).catch(ignoring('github-unavailable'));
    queue.#waitMs = policy.land.wait_minutes * 60_000;
    return queue;
  }

  /** Keeps the remote's target fresh. While that fails, lanes start from the tip that is known. */
  async follow(): Promise<void> {
    if (Date.now() - this.#fetchedAt > FOLLOW_MS) await this.#fetchTarget().catch(ignoreSetback);
  }

  /** When the wave should call `land` again for this task. Undefined where it need not stay for it. */
  nextLook(id: string): number | undefined {
    return this.#schedule.nextLook(id);
  }

  /** One pass: opens, updates and merges what it can, and waits for no check. */
  async land(ids: string[], readTarget: () => Promise<TargetState>, signal: AbortSignal): Promise<void> {
    const backlog = new Backlog(this.project);
    const tasks = ids.filter((id) => !this.#schedule.isResting(id)).map((id) => backlog.get(id));
    if (tasks.length === 0) return;
    for (const { id } of tasks) this.#schedule.forget(id);
    const setbacks = await this.#round(tasks, readTarget, signal).catch((error) => {
      if (!isSetback(error)) throw error;
      return new Map(tasks.map(({ id }) => [id, error]));
    });
    for (const { id } of tasks) this.#plan(backlog.get(id), setbacks.get(id));
  }

  /** Returns the setbacks, by task. */
  async #round(tasks: Task[], readTarget: () => Promise<TargetState>, signal: AbortSignal) {
    const setbacks = new Map<string, AssayError>();
    const { project, remote, client } = this;
    const github = await GitHub.open(client, signal);
    const rules = await github.rules(this.branch);
    const fetchTarget = () => this.#fetchTarget();
    const context: PullContext = { project, github, remote, rules, fetchTarget, token: client.access.token };
    const ids = tasks.map(({ id }) => id);
    await landTasks(project, ids, () => fetchTarget().then(readTarget), pullRoute(context, setbacks), signal);
    for (const before of tasks) {
      const { attempts, pull } = new Backlog(project).get(before.id);
      if (attempts[before.attempts.length - 1]?.returned && pull?.state === 'withdrawn' && pull.head)
        await retract(context, pull.head).catch(ignoreSetback);
    }
    return setbacks;
  }

  #plan(task: Task, setback: AssayError | undefined): void {
    if (setback && task.state === 'admitted') {
      const hint = !(setback instanceof Outage) && setback.hint;
      const why = setback.message.replace(/\.?$/, '.') + (hint ? ` ${hint}` : '');
      if (task.why !== why)
        new Backlog(this.project).recordIf('admitted', { type: 'task.blocked', task: task.id, why });
      this.#schedule.afterSetback(task.id, this.#waitMs, setback instanceof Outage ? setback.until : undefined);
    } else this.#schedule.afterLook(task, this.#waitMs);
  }

  /** Moves only the remote-tracking ref, as `git fetch` would. The user's own branch is theirs to pull. */
  #fetchTarget(): Promise<CommitId> {
    const repository = requireRepository(this.project);
    const tracking = `refs/remotes/${this.remote}/${this.branch}`;
    this.#fetchedAt = Date.now();
    return withLock(this.project.lockPath('fetch'), async () => {
      await fetchRefs(repository, this.remote, [`+refs/heads/${this.branch}:${tracking}`]);
      return repository.commit(tracking);
    });
  }
}

function ignoreSetback(error: unknown): void {
  if (!isSetback(error)) throw error;
}
