import type { Project } from '../kernel/project.ts';
import { currentModule } from './inspect.ts';
import { Ledger } from './ledger/ledger.ts';
import { loadModule } from './read/module.ts';
import { workspaceIn } from './workspace.ts';

/** Those of the live artifact, which a call would reach, else of the folder's. Throws where there is no such module. */
export async function operationsOf(project: Project, name: string, from?: string): Promise<string[]> {
  const workspace = workspaceIn(project, from);
  const live = new Ledger(workspace).live(name);
  const module = live ? loadModule(project.store, live) : (await currentModule(workspace, name)).snapshot;
  return Object.keys(module.interface.operations);
}
