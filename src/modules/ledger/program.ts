import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { Memo } from '../../kernel/memo.ts';
import { readIfPresent } from '../../util/files.ts';
import type { Scenario } from '../formats/scenarios.ts';
import { SCENARIOS_FILE } from '../names.ts';
import { type Survey, survey } from '../read/survey.ts';
import { errorOf, reasonOf } from '../reason.ts';
import { Environments } from '../run/environments.ts';
import type { ScenarioContext } from '../scenarios/run.ts';
import type { AdmitContext } from '../verify/admit.ts';
import type { Interfaces } from '../wiring/edges.ts';
import type { Workspace } from '../workspace.ts';

/** A workspace's modules as one program: all that decides whether an admitted artifact may go live. */
export interface Program extends AdmitContext, ScenarioContext, Pick<Survey, 'nodes'> {
  environments: Environments;
  memo: Memo;
  scenarios: Scenario[];
}

export function interfacesOf({ nodes }: Pick<Survey, 'nodes'>): Interfaces {
  return new Map(nodes.map(({ name, summary }) => [name, summary?.interface]));
}

export async function contextOf(workspace: Workspace, signal?: AbortSignal) {
  const { project } = workspace;
  // Each sandbox listens, and any number may run.
  if (signal) setMaxListeners(0, signal);
  return { workspace, store: project.store, memo: project.memo, environments: await Environments.of(project), signal };
}

export async function openProgram(workspace: Workspace, signal?: AbortSignal): Promise<Program> {
  const { nodes } = await survey(workspace);
  const scenarios = await readScenarios(workspace, interfacesOf({ nodes })).catch((error) => {
    throw errorOf(reasonOf(error));
  });
  return { ...(await contextOf(workspace, signal)), nodes, scenarios };
}

export async function readScenarios({ root }: Workspace, interfaces: Interfaces): Promise<Scenario[]> {
  const bytes = readIfPresent(join(root, SCENARIOS_FILE));
  return bytes
    ? (await import('../formats/scenarios.ts')).parseScenarios({ file: SCENARIOS_FILE, bytes }, interfaces)
    : [];
}
