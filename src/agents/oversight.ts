import type { AssayError } from '../util/errors.ts';
import type { Agent } from './agent.ts';
import type { Model } from './model.ts';

/** Holds work that no wave drives to the halt, the pauses and the day's budget, and logs what it spends. */
export interface Oversight {
  /** Why no model may be asked now, or this agent started. */
  obstacle(agent?: string): AssayError | undefined;
  /** These reject with the obstacle, and a halt ends them at once. */
  agent(agent: Agent): Agent;
  model(model: Model): Model;
}
