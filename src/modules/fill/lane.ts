import type { AgentRun } from '../../agents/agent.ts';
import type { ProposeContext } from '../../agents/assignment.ts';
import type { KeptFiles } from '../../agents/lane/files.ts';
import { propose } from '../../agents/propose.ts';
import { refusal } from '../../kernel/reason.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { Store } from '../../kernel/store.ts';
import { MANIFEST_FILE } from '../names.ts';
import { globsOf } from '../read/claims.ts';
import { MAX_FOLDER_BYTES, notAFile, tooLarge } from '../read/folder.ts';
import { graft } from '../read/graft.ts';
import type { ModuleReading, ModuleSnapshot } from '../read/snapshot.ts';
import type { ModuleSources } from '../read/sources.ts';
import { type ModuleReason, reasonOf } from '../reason.ts';
import { needsOf } from '../run/runtime.ts';

export interface FillRequest extends Omit<ProposeContext, 'store'> {
  sources: ModuleSources;
  snapshot: ModuleSnapshot;
  agent: string;
}

export type Draft = AgentRun & { reading: ModuleReading };

/** One stateless attempt, in a folder that holds this module's visible files and nothing else. */
export function draftModule({ sources, snapshot, agent, ...context }: FillRequest, brief: string): Promise<Draft> {
  const { manifest } = snapshot;
  // The project's own store gets only what is judged.
  return withScratch('fill', async (scratch) => {
    const store = new Store(scratch);
    const files = [...sources.files]
      .filter(([path]) => path !== MANIFEST_FILE)
      .map(([path, { bytes, executable }]) => [path, { digest: store.put(bytes), ...(executable && { executable }) }]);
    const run = await propose(
      {
        agent,
        role: 'worker',
        brief,
        start: { files: Object.fromEntries(files) },
        keep: { globs: globsOf(manifest, 'impl'), maxBytes: MAX_FOLDER_BYTES },
        programs: needsOf(snapshot).programs,
        limits: context.policy.limits,
        charge: { type: 'module.spent', by: agent },
      },
      { ...context, store },
    );
    const fault = run.kept && faultIn(run.kept, sources.folder);
    if (fault) return { ...run, reading: { faults: [fault] } };
    const offered = Object.entries(run.kept?.files ?? {}).map(
      ([path, { digest, executable = false }]) => [path, { bytes: store.get(digest), executable }] as const,
    );
    return { ...run, reading: graft(sources, manifest, new Map(offered)) };
  });
}

function faultIn({ leaked, unread }: KeptFiles, folder: string): ModuleReason | undefined {
  if (leaked) return refusal('secret', "The implementation holds the agent's own credential.");
  if (unread?.why === 'unreadable') return refusal('system', `${unread.path} cannot be read.`);
  return unread && reasonOf(unread.why === 'oversized' ? tooLarge(folder) : notAFile(unread.path));
}
