import { type Fault, InvalidPipeline, isError } from './fault.ts';
import { labelOf } from './levels.ts';
import { inRunningOrder } from './plan/graph.ts';
import { makePlan } from './plan/make.ts';
import type { NodeAccess, Plan, PlanOptions, Step } from './plan/plan.ts';
import { addressesWrittenBy } from './syntax/ast.ts';

export interface PlannedNode {
  node: string;
  intent: string;
  language: string;
  safety: string;
  depends_on: string[];
  writes: string[];
  handler?: true;
  /** What its sandbox would hold. `hosts` are those that it names, and is absent where it has no network. */
  grant: { files: NodeAccess['files']; hosts?: string[]; model?: true };
  /** Why it would not start. */
  blocked?: string;
}

export interface CheckReport {
  /** No fault is an error. */
  valid: boolean;
  faults: Fault[];
  /** These three are zero or empty where the pipeline could not start. */
  roots: number;
  action_nodes: number;
  /** In an order that they could run in. */
  nodes: PlannedNode[];
}

/** Finds every fault that can be found without running anything. */
export async function checkPipeline(source: string, options: PlanOptions = {}): Promise<CheckReport> {
  let plan: Plan;
  try {
    plan = await makePlan(source, { proofread: true, ...options });
  } catch (error) {
    if (!(error instanceof InvalidPipeline)) throw error;
    return { valid: false, faults: error.faults, roots: 0, action_nodes: 0, nodes: [] };
  }
  const nodes = plan.stages.flatMap(({ steps }) => inRunningOrder(steps).map(describeStep));
  const action_nodes = nodes.filter(({ handler }) => !handler).length;
  return { valid: !plan.faults.some(isError), faults: plan.faults, roots: plan.stages.length, action_nodes, nodes };
}

function describeStep(step: Step): PlannedNode {
  const { id, intent, code, level, needs, handler, access, hosts, blocker } = step;
  const reach = code.language === 'MODEL' ? { model: true as const } : { hosts: level >= 3 ? ['*'] : hosts };
  return {
    node: id.name,
    intent,
    language: code.language,
    safety: labelOf(level),
    depends_on: needs,
    writes: addressesWrittenBy(step).map(({ name }) => name),
    handler: handler && true,
    grant: { files: access.files, ...(access.network && reach) },
    blocked: blocker?.message,
  };
}
