import { join } from 'node:path';
import type { Agent, AgentRun } from '../../agents/agent.ts';
import { boundsFor } from '../../agents/bounds.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import { refusal } from '../../kernel/reason.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { WORKDIR } from '../../sandbox/grant.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { asAssayError } from '../../util/errors.ts';
import { writeAtomically } from '../../util/files.ts';
import { Redactor } from '../../util/redact.ts';
import { MANIFEST_FILE } from '../names.ts';
import { isImplementation } from '../read/claims.ts';
import { readFolder } from '../read/disk.ts';
import { graft } from '../read/graft.ts';
import type { ModuleReading, ModuleSnapshot } from '../read/snapshot.ts';
import type { ModuleSources } from '../read/sources.ts';
import { reasonOf } from '../reason.ts';
import { needsOf } from '../run/runtime.ts';

const LANE = 'lane';

export interface FillRequest {
  sources: ModuleSources;
  snapshot: ModuleSnapshot;
  agent: Agent;
  sandbox: Sandbox;
  limits: Policy['limits'];
  signal?: AbortSignal;
}

export interface Proposal {
  run: AgentRun;
  reading: ModuleReading;
}

/** One stateless attempt, in a folder that holds this module's visible files and nothing else. */
export function propose(job: FillRequest, brief: string): Promise<Proposal> {
  const { sources, snapshot, agent, limits, signal } = job;
  return withScratch('fill', async (scratch) => {
    for (const [path, { bytes, executable }] of sources.files) {
      if (path !== MANIFEST_FILE) writeAtomically(join(scratch, LANE, path), bytes, executable ? 0o755 : 0o644);
    }
    const run = await agent.run(job.sandbox, {
      brief,
      mounts: [{ access: 'write', source: join(scratch, LANE), target: WORKDIR }],
      programs: needsOf(snapshot).programs,
      ...boundsFor(limits),
      signal,
    });
    return { run, reading: takeBack(job, scratch) };
  });
}

/** Called once the agent is dead, so nothing can change under it. */
function takeBack({ sources, snapshot: { manifest }, agent }: FillRequest, scratch: string): ModuleReading {
  try {
    const unwanted = (path: string, isFolder: boolean) =>
      !isFolder && !isImplementation(manifest, path.slice(LANE.length + 1));
    const offered = readFolder(scratch, LANE, unwanted) ?? new Map();
    const secrets = new Redactor(agent.credentials());
    if ([...offered].some(([path, { bytes }]) => secrets.finds(`${path}\n${bytes}`))) {
      return { faults: [refusal('secret', "The implementation holds the agent's own credential.")] };
    }
    return graft(sources, manifest, offered);
  } catch (error) {
    // A file that the agent made unreadable is its own doing.
    return { faults: [reasonOf(asAssayError(error) ?? error)] };
  }
}
