import type { PauseEvent } from '../../agents/oversight/pauses.ts';
import type { Project } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import type { TaskEvent } from '../../tasks/events.ts';
import type { Task } from '../../tasks/task.ts';
import type { WaveProgress } from './progress.ts';

/** Follows the log for a wave's watcher, and remembers which tasks moved. */
export class Follower {
  readonly #moved = new Set<string>();
  #seq: number;

  constructor(
    private readonly project: Project,
    private readonly scope: Set<string> | undefined,
    private readonly onProgress: (progress: WaveProgress) => void,
  ) {
    this.#seq = project.log.head().seq;
  }

  catchUp(): void {
    for (const event of this.project.log.events<TaskEvent | PauseEvent>(this.#seq, ['task.', 'agent.'])) {
      this.#seq = event.seq;
      if ('task' in event && this.scope?.has(event.task) === false) continue;
      if ('task' in event) this.#moved.add(event.task);
      this.onProgress({ kind: 'logged', event });
    }
  }

  tasks(): Task[] {
    const backlog = new Backlog(this.project);
    const waiting = () =>
      (['queued', 'needs-answer', 'needs-approval', 'admitted'] as const).flatMap((state) => backlog.inState(state));
    const ids = this.scope ?? new Set([...this.#moved, ...waiting().map(({ id }) => id)]);
    return [...ids]
      .map((id) => backlog.get(id))
      .sort((a, b) => a.added.localeCompare(b.added) || a.id.localeCompare(b.id, 'en', { numeric: true }));
  }
}
