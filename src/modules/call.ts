import type { Project } from '../kernel/project.ts';
import { requireLive } from './ledger/ledger.ts';
import { splitTarget } from './names.ts';
import { loadModule } from './read/module.ts';
import { Environments } from './run/environments.ts';
import { invokeModule } from './run/invoke.ts';
import { workspaceIn } from './workspace.ts';

interface CallOptions {
  signal?: AbortSignal;
  /** The workspace is the nearest at or above this folder. By default it is at the project's root. */
  from?: string;
}

/** Runs the live artifact of `name.op` in a sandbox. An error that the module throws keeps its code. */
export async function callModule(
  project: Project,
  target: string,
  input: unknown,
  { signal, from }: CallOptions = {},
): Promise<unknown> {
  const { store } = project;
  // The store's copy answers, so that nothing in the module's folder can break a call.
  const module = loadModule(store, requireLive(workspaceIn(project, from), splitTarget(target).name));
  return invokeModule(module, target, input, { store, environments: await Environments.of(project), signal });
}
