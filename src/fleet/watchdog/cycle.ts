import { haltOf } from '../../agents/oversight/halt.ts';
import { diffTrees, type GitEntry, listTree } from '../../kernel/git/trees.ts';
import { findMoved } from '../../kernel/identity.ts';
import { anchorLog } from '../../kernel/log/checkpoints.ts';
import { heldoutPaths, type Policy, parsePolicy } from '../../kernel/policy/policy.ts';
import { Project, requireRepository } from '../../kernel/project.ts';
import { missingProjects, registeredProjects } from '../../kernel/registry.ts';
import { trusted } from '../../kernel/trust/trusted.ts';
import { recordIncident } from '../../tasks/incidents/record.ts';
import { targetPolicy } from '../../tasks/target-policy.ts';
import { messageOf } from '../../util/errors.ts';
import { DAY_MS, runningMs } from '../../util/timers.ts';
import { collectGarbageIfDue } from '../gc.ts';
import { notify } from '../notify.ts';
import { recover } from '../wave/recover.ts';
import { BACKUP_REFS, type Backup, backUp } from './backup.ts';
import { beat } from './heartbeat.ts';
import { sendOffsite } from './offsite.ts';
import { findSecrets } from './scan.ts';
import { endStalledLanes } from './stalls.ts';

/** How long a project whose folder has gone is looked for, and reported. */
const MISSING_DAYS = 7;

export type ProjectCycle = { root: string } & (
  | { status: 'HALTED'; reason: string }
  | { status: 'FAILED' | 'MISSING'; message: string }
  | { status: 'OK'; backedUp: string[]; secrets: string[]; stalled: string[]; sent: number }
);

/** One round of every registered project. One that fails does not stop the others. */
export async function runCycle(): Promise<ProjectCycle[]> {
  // Starts the clock, which then knows of every sleep between two cycles.
  runningMs();
  await followMoves();
  const cycles: ProjectCycle[] = [];
  for (const { root } of registeredProjects()) {
    let project: Project | undefined;
    try {
      project = await Project.open(root);
      cycles.push(await tend(project));
    } catch (error) {
      cycles.push({ root, status: 'FAILED', message: messageOf(error) });
    } finally {
      project?.close();
    }
  }
  if (!haltOf(undefined)) beat();
  const message = 'Its folder is gone, so it is not backed up. If you moved it, run `assay status` there.';
  return [...cycles, ...latelyMissing().map(({ root }) => ({ root, status: 'MISSING' as const, message }))];
}

function latelyMissing(): ReturnType<typeof missingProjects> {
  return missingProjects().filter(({ missingSince }) => missingSince > Date.now() - MISSING_DAYS * DAY_MS);
}

/** Opening a project records where it is. One may have moved nearby, or to where the watchdog was started. */
async function followMoves(): Promise<void> {
  for (const { id } of latelyMissing()) await Project.open(findMoved(id) ?? '.').catch(() => {});
}

async function tend(project: Project): Promise<ProjectCycle> {
  const { root } = project;
  const halt = haltOf(project);
  if (halt) {
    project.log.append({ type: 'watchdog.halted', status: 'HALTED', reason: halt.reason });
    return { root, status: 'HALTED', reason: halt.reason };
  }
  const backups = await backUp(project);
  await recover(project);
  const policy = (await targetPolicy(project)) ?? parsePolicy(Buffer.alloc(0));
  const secrets = await reportSecrets(project, policy, backups);
  const stalled = await endStalledLanes(project, policy);
  const backedUp = backups.filter(({ changedFrom }) => changedFrom).map(({ name }) => BACKUP_REFS + name);
  if (backedUp.length > 0) project.log.append({ type: 'watchdog.backed-up', refs: backedUp });
  await collectGarbageIfDue(project);
  await anchorLog(project);
  const { remote } = policy.watchdog;
  const sent = remote ? await sendOffsite(project, trusted(project, policy), remote, backups) : 0;
  return { root, status: 'OK', backedUp, secrets, stalled, sent };
}

/** Scans what is new since the last cycle, so each secret is reported once. */
async function reportSecrets(project: Project, policy: Policy, backups: Backup[]): Promise<string[]> {
  const repository = requireRepository(project);
  const fresh = new Map<string, [string, GitEntry]>();
  const add = (path: string, entry?: GitEntry) => entry && fresh.set(entry.id + path, [path, entry]);
  for (const { commit, changedFrom } of backups) {
    if (changedFrom === 'nothing') for (const [path, entry] of await listTree(repository, commit)) add(path, entry);
    else if (changedFrom)
      for (const { path, after } of await diffTrees(repository, changedFrom, commit)) add(path, after);
  }
  const found = [...(await findSecrets(project, policy, [...fresh.values()]))];
  for (const [path, reason] of found) {
    const summary = heldoutPaths(policy)(path) ? 'A held-out file holds a secret.' : reason.message;
    recordIncident(project, { class: 'gate-activation', summary, evidence: project.store.putJson([reason]) });
    await notify(project, { event: 'secret-found', text: summary });
  }
  return found.map(([, { message }]) => message);
}
