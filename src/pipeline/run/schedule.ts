import { type Graph, ReadySet } from '../../util/graph.ts';
import { graphOf, inRunningOrder } from '../plan/graph.ts';
import type { Stage, Step } from '../plan/plan.ts';
import { failuresFor } from './inputs.ts';
import { runNode } from './node.ts';
import type { RunState } from './state.ts';

/** Runs one root: its graph, and then the handlers that its failures trigger. */
export async function runStage(run: RunState, stage: Stage): Promise<void> {
  const ordered = inRunningOrder(stage.steps);
  const actions = ordered.filter(({ handler }) => !handler);
  await runGraph(run, stage, actions);
  const triggered = ordered.filter((step) => step.handler && failuresFor(run, stage, step).length > 0);
  await runGraph(run, stage, triggered);
}

/** Each node starts as soon as its inputs exist and there is room. After a fault of Assay's own, none does. */
function runGraph(run: RunState, stage: Stage, steps: Step[]): Promise<void> {
  const byId = new Map(steps.map((step) => [step.id.name, step]));
  const ready = new ReadySet(graphFor(run, steps));
  const queue = [...ready.initial];
  const faults: unknown[] = [];
  let [next, running] = [0, 0];
  return new Promise((resolve, reject) => {
    const advance = () => {
      while (running < run.slots.size && next < queue.length && faults.length === 0 && !run.signal.aborted) {
        const step = byId.get(queue[next++] ?? '');
        if (step) void start(step);
      }
      if (running > 0) return;
      if (faults.length > 0 || run.signal.aborted) reject(faults[0] ?? run.signal.reason);
      else resolve();
    };
    const start = async (step: Step) => {
      running++;
      await runNode(run, stage, step).catch((error) => {
        faults.push(error);
        run.abort(error);
      });
      for (const freed of ready.finish(step.id.name)) queue.push(freed);
      running--;
      advance();
    };
    advance();
  });
}

/**
 * Where a secret could be written to a file, the nodes that see files take turns, so that what taints whom does not
 * depend on timing. Neighbours that hold a secret in any case may still run side by side.
 */
function graphFor(run: RunState, steps: Step[]): Graph<string> {
  const graph = new Map(graphOf(steps));
  const writes = steps.some(({ access }) => access.files === 'write');
  if (!writes || (run.secrets.names.length === 0 && (run.folder.refusal || !run.secretFiles.exist))) return graph;
  let before: string[] = [];
  let turn: Step[] = [];
  for (const step of steps.filter(({ access }) => access.files !== 'none')) {
    if (!(step.holdsSecret && turn[0]?.holdsSecret)) [before, turn] = [turn.map(({ id }) => id.name), []];
    turn.push(step);
    graph.set(step.id.name, [...step.needs, ...before]);
  }
  return graph;
}
