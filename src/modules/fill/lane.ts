import type { AgentRun } from '../../agents/agent.ts';
import type { Assignment, ProposeContext } from '../../agents/assignment.ts';
import type { KeptFiles } from '../../agents/lane/files.ts';
import { openAgent } from '../../agents/open.ts';
import { obstacleTo } from '../../agents/oversight/oversee.ts';
import { propose } from '../../agents/propose.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import { errorReason, refusal } from '../../kernel/reason.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { Store } from '../../kernel/store.ts';
import { trusted } from '../../kernel/trust/trusted.ts';
import { isLock } from '../formats/packages.ts';
import { currentModule } from '../inspect.ts';
import { Ledger } from '../ledger/ledger.ts';
import { openProgram, type Program } from '../ledger/program.ts';
import { type Folder, MAX_FOLDER_BYTES, notAFile, storeFolder, tooLarge } from '../read/folder.ts';
import type { Linked } from '../read/identity.ts';
import { link } from '../read/links.ts';
import { runnableFiles } from '../read/module.ts';
import { type ModuleSnapshot, storeSnapshot } from '../read/snapshot.ts';
import type { ModuleSources } from '../read/sources.ts';
import { errorReasonOf, type ModuleReason, reasonOf } from '../reason.ts';
import { type Provisions, provisionsFor } from '../run/provisions.ts';
import { needsOf } from '../run/runtime.ts';
import { requireRunner } from '../run/tests.ts';
import { findNode, type Workspace } from '../workspace.ts';

/** One module that an agent is to work on. */
export interface ModuleJob extends Pick<ProposeContext, 'policy' | 'sandbox'> {
  program: Program;
  name: string;
  agent: string;
  sources: ModuleSources;
  snapshot: ModuleSnapshot;
  /** The folder's own pair, with the live callees. */
  linked: Linked;
  provisions: Provisions;
  /** Why no further attempt may start, such as a spent budget. */
  obstacle(): unknown;
}

/** What the agent left, or why that cannot be judged. */
export type Draft = AgentRun & ({ files: Folder } | { faults: ModuleReason[] });

/** Fails now, before any agent is paid, if nothing could judge its work. */
export async function openJob(
  workspace: Workspace,
  name: string,
  options: { agent?: string; signal?: AbortSignal },
): Promise<ModuleJob> {
  const { project } = workspace;
  const policy = trusted(project, workingPolicy(project.root));
  const agent = options.agent ?? policy.agent;
  const obstacle = () => obstacleTo({ project, limits: policy.limits, agent });
  const stop = obstacle();
  if (stop) throw stop;
  const { sources, snapshot } = await currentModule(workspace, name);
  openAgent(policy, agent);
  const [program, ledger] = [await openProgram(workspace, options.signal), new Ledger(workspace)];
  const { calls } = findNode(workspace, program.nodes, name);
  const linked = link(project.store, snapshot.ids, calls, (callee) => ledger.live(callee));
  // Packages are installed from the store's copy of their lock.
  if (Object.keys(runnableFiles(snapshot)).some(isLock)) storeSnapshot(project.store, snapshot);
  await requireRunner(snapshot, program);
  const [provisions, sandbox] = [await provisionsFor(snapshot, program), await program.environments.sandbox()];
  return { program, name, agent, policy, sandbox, sources, snapshot, linked, provisions, obstacle };
}

/** One stateless attempt, in a folder that holds these files and nothing else. Those that match `globs` come back. */
export function draft(job: ModuleJob, files: Folder, globs: string[], brief: string): Promise<Draft> {
  const {
    agent,
    policy,
    sandbox,
    provisions,
    program: { workspace, signal },
  } = job;
  // The project's own store gets only what is judged.
  return withScratch('fill', async (scratch) => {
    const store = new Store(scratch);
    const assignment: Assignment = {
      agent,
      role: 'worker',
      brief,
      start: { files: storeFolder(store, files) },
      keep: { globs, maxBytes: MAX_FOLDER_BYTES },
      env: { PYTHONPATH: provisions.env.PYTHONPATH },
      programs: needsOf(job.snapshot).programs,
      limits: policy.limits,
      charge: { type: 'module.spent', by: agent },
    };
    const run = await propose(assignment, {
      project: workspace.project,
      policy,
      sandbox,
      signal,
      store,
      dependencies: (layers) => provisions.mounts(() => layers),
    });
    signal?.throwIfAborted();
    if ('message' in run.ending)
      return { ...run, faults: [errorReason(`agent-${run.ending.kind}`, run.ending.message)] };
    const fault = run.kept && faultIn(run.kept, job.sources.folder);
    if (fault) return { ...run, faults: [fault] };
    const left = Object.entries(run.kept?.files ?? {}).map(
      ([path, { digest, executable = false }]) => [path, { bytes: store.get(digest), executable }] as const,
    );
    return { ...run, files: new Map(left) };
  });
}

/** The module's own toolchain was found before, so a missing one is a language that the agent chose. */
export function faultOfDraft(error: unknown, signal?: AbortSignal): ModuleReason {
  const reason = errorReasonOf(error, signal);
  return reason.code === 'no-toolchain' ? { ...reason, outcome: 'refused' } : reason;
}

function faultIn({ leaked, unread }: KeptFiles, folder: string): ModuleReason | undefined {
  if (leaked) return refusal('secret', "The implementation holds the agent's own credential.");
  if (unread?.why === 'unreadable') return refusal('system', `${unread.path} cannot be read.`);
  return unread && reasonOf(unread.why === 'oversized' ? tooLarge(folder) : notAFile(unread.path));
}
