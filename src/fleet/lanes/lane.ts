import { mkdirSync } from 'node:fs';
import type { Agent } from '../../agents/agent.ts';
import { checkOutAlone } from '../../kernel/git/checkout.ts';
import type { Repository, TreeId } from '../../kernel/git/repository.ts';
import { withoutPaths } from '../../kernel/git/trees.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import { requireRepository } from '../../kernel/project.ts';
import { WORKDIR } from '../../sandbox/grant.ts';
import { startOf } from '../../tasks/contract.ts';
import { requireHeldOut } from '../../tasks/heldout.ts';
import type { Task } from '../../tasks/task.ts';
import { removeFolder, writeAtomically } from '../../util/files.ts';
import { Redactor } from '../../util/redact.ts';
import { assign, type Job } from './assign.ts';
import { briefFor, OUTBOX } from './brief.ts';
import { laneFolder } from './folder.ts';
import { closeLane, snapshotRefs } from './keep.ts';
import { findConverted } from './snapshot.ts';
import { liveTranscriptPath, startTranscript } from './transcript.ts';

/** Gives an agent a private copy of the base, lets it work, and records what it left. */
export async function runLane(agent: Agent, job: Job): Promise<Task> {
  const { task, attempt, policy } = job;
  const { project } = job.context;
  const repository = requireRepository(project);
  await requireHeldOut(project, policy, attempt.base);
  const folder = laneFolder(project, task.id, attempt.number);
  // Until the snapshot takes this ref, it keeps the base from git's own garbage collection, should the user rewrite history.
  await repository.setRef(`${snapshotRefs(task.id)}${attempt.number}`, attempt.base);
  await removeFolder(folder.root);
  for (const path of [folder.outbox, folder.layers]) mkdirSync(path, { recursive: true, mode: 0o700 });
  const start = await startOf(project, task, attempt);
  const [brief] = await Promise.all([
    briefFor(project, policy, task, attempt),
    showToAgent(repository, policy, start, folder.work),
  ]);
  writeAtomically(folder.ready, JSON.stringify(await findConverted(repository, folder.work, start)));

  const run = await assign(agent, job, {
    brief,
    mounts: [
      { access: 'write', source: folder.work, target: WORKDIR },
      { access: 'write', source: folder.outbox, target: OUTBOX },
    ],
    layers: folder.layers,
    onEvent: startTranscript(liveTranscriptPath(project, task.id, attempt.number)),
  });
  const redactor = new Redactor(agent.credentials());
  return closeLane(project, task, attempt, { ...run, redact: (text) => redactor.redact(text) });
}

/** The only way that a repository's files reach an agent: without held-out tests, and without history. */
export async function showToAgent(
  repository: Repository,
  policy: Policy,
  tree: TreeId,
  folder: string,
  base?: TreeId,
): Promise<void> {
  await checkOutAlone(repository, await withoutPaths(repository, tree, heldoutPaths(policy)), folder, base);
}
