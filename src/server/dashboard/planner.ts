import type { Door } from '../../assay.ts';
import { AssayError } from '../../util/errors.ts';
import { type ErrorReply, failureOf } from '../failure.ts';

export interface Planning {
  goal: string;
  /** Why no plan came of it. Absent while the planner works. */
  failure?: ErrorReply;
}

/** Planning takes minutes, so it outlives the page that asked for it. The plan then waits in the inbox. */
export class Planner {
  #current: { planning: Planning; controller: AbortController } | undefined;

  constructor(private readonly assay: Door) {}

  get state(): Planning | undefined {
    return this.#current?.planning;
  }

  start(goal: string, agent: string | undefined): void {
    if (this.state && !this.state.failure)
      throw new AssayError('wrong-state', 'A planner is at work already.', { hint: 'Wait for it, or stop it.' });
    const planning: Planning = { goal };
    const controller = new AbortController();
    this.#current = { planning, controller };
    this.assay.tasks.plan(goal, { agent, signal: controller.signal }).then(
      () => this.state === planning && this.stop(),
      (error) => Object.assign(planning, { failure: failureOf(error) }),
    );
  }

  /** Ends the planner, or forgets its failure. */
  stop(): void {
    this.#current?.controller.abort();
    this.#current = undefined;
  }
}
