// Keeps `landed` true. The target is the user's, and they may rewrite it at any time.

import { isDeepStrictEqual } from 'node:util';
import { refsUnder } from '../kernel/git/refs.ts';
import type { CommitId, Repository } from '../kernel/git/repository.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { NOTES_REF, readNote } from '../kernel/receipts/notes.ts';
import { Backlog } from '../tasks/backlog.ts';
import type { TaskEvent } from '../tasks/events.ts';
import type { Task } from '../tasks/task.ts';
import { groupBy } from '../util/collections.ts';
import { asAssayError, orElse } from '../util/errors.ts';
import { textAt } from '../util/json.ts';
import { withLock } from '../util/locks.ts';
import { DAY_MS } from '../util/timers.ts';

const MEMO_KEY = 'the last look at the landed tasks';
/** While the target only grows, this many of the latest that lost their receipt or their place are looked at again. */
const RECENT = 20;

type Tips = Record<string, CommitId>;

interface LastSeen {
  branch: string;
  tip: CommitId;
  /** The target's refs and the receipts', as git listed them. */
  refs: string;
  /** The feature branches that work has landed on, with their tips. */
  features?: Tips;
  seq: number;
}

/** Records what has become of landed work. Where nothing has moved, it costs one git call. */
export async function followLandings(project: Project): Promise<void> {
  const { repository, log, memo } = project;
  if (!repository || !log.latest('task.landed')) return;
  const isCurrent = async () => {
    const last = memo.get<LastSeen>(MEMO_KEY);
    const landing = log.latest('task.landed')?.seq ?? 0;
    if (!last || last.seq < landing || last.refs !== (await refsOf(repository, last.branch))) return false;
    const { features = {} } = last;
    return isDeepStrictEqual(features, await tipsOf(repository, Object.keys(features)));
  };
  if (await isCurrent()) return;
  await withLock(project.lockPath('landings'), async () => {
    const look = await lookAgain(project, memo.get<LastSeen>(MEMO_KEY));
    // On a full disk, a person must still be able to read their tasks.
    if (look) orElse(() => memo.set(MEMO_KEY, look));
  });
}

/** What a person should hear of the latest tasks whose commit lost its receipt, or left the target. */
export function landingNotices(project: Project, most = 5): string[] {
  return unsettledLandings(new Backlog(project))
    .slice(0, most)
    .map(({ id, why }) => `Task ${id}: ${why}`);
}

function unsettledLandings(backlog: Backlog): Task[] {
  return [
    ...backlog.latest('failed', RECENT).filter(({ removed }) => removed),
    ...backlog.latest('landed', RECENT).filter(({ why }) => why),
  ];
}

async function refsOf(repository: Repository, branch: string): Promise<string> {
  return (await repository.git(['for-each-ref', `refs/heads/${branch}`, `refs/remotes/*/${branch}`, NOTES_REF])).text;
}

/** A branch that was deleted is left out: its work was most likely merged, in a form that may no longer be known. */
async function tipsOf(repository: Repository, branches: string[]): Promise<Tips> {
  const all = branches.length > 0 ? [...(await refsUnder(repository, 'refs/heads/'))] : [];
  return Object.fromEntries(all.filter(([branch]) => branches.includes(branch)));
}

async function lookAgain(project: Project, last: LastSeen | undefined): Promise<LastSeen | undefined> {
  const repository = requireRepository(project);
  const backlog = new Backlog(project);
  const { findTarget } = await import('../kernel/target.ts');
  const { revertsIn } = await import('./history.ts');
  const landedSince = (seq: number) =>
    new Set([...project.log.events<TaskEvent>(seq, ['task.landed'])].map(({ task }) => task));
  // Each is read before the next, so that whatever moves meanwhile is seen by the next look.
  const { seq } = project.log.head();
  const named = await findTarget(repository).catch((error) => {
    // A missing target or a broken policy is reported by whoever needs it.
    if (!asAssayError(error)) throw error;
  });
  if (!named) return undefined;
  const { branch } = named;
  const refs = await refsOf(repository, branch);
  const { tip } = await findTarget(repository, branch);

  const known = await tipsOf(repository, Object.keys(last?.features ?? {}));
  const grew = async (from: CommitId | undefined, to: CommitId) =>
    from === to ||
    (from && (await repository.isAncestor(from, to)) && (await revertsIn(repository, [to, `^${from}`])).length === 0);
  const growths = [
    grew(last?.tip, tip),
    ...Object.entries(known).map(([name, to]) => grew(last?.features?.[name], to)),
  ];
  const hasOnlyGrown = (await Promise.all(growths)).every(Boolean) && last && last.seq <= seq;
  const inDoubt = hasOnlyGrown
    ? [...[...landedSince(last.seq)].map((id) => backlog.get(id)), ...unsettledLandings(backlog)]
    : [...backlog.inState('landed'), ...backlog.inState('failed'), ...backlog.inState('reverted')];
  const tooNew = landedSince(seq);
  const tasks = [...new Map(inDoubt.map((task) => [task.id, task])).values()].flatMap((task) => {
    const commit = task.commit ?? task.removed;
    return commit && !tooNew.has(task.id) ? { task, commit } : [];
  });
  const features = {
    ...(await tipsOf(
      repository,
      tasks.flatMap(({ task }) => task.options.onto ?? []),
    )),
    ...known,
  };
  for (const [name, group] of groupBy(tasks, ({ task }) => task.options.onto ?? branch)) {
    const own = name === branch ? tip : features[name];
    if (own) await recordFates(project, group, { branch: name, tip: own }, tip);
  }
  return { branch, tip, refs, features, seq };
}

async function recordFates(
  project: Project,
  tasks: { task: Task; commit: CommitId }[],
  { branch, tip }: { branch: string; tip: CommitId },
  targetTip: CommitId,
): Promise<void> {
  const repository = requireRepository(project);
  const backlog = new Backlog(project);
  const { isReverted, notOn, revertsIn, successorOf } = await import('./history.ts');
  const oldest = tasks.reduce((time, { task }) => Math.min(time, Date.parse(task.added)), Date.now());
  const commits = tasks.map(({ commit }) => commit);
  const [gone, reverts] = await Promise.all([
    notOn(repository, tip, commits),
    revertsIn(repository, [`--since=${new Date(oldest - DAY_MS).toISOString()}`, tip]),
  ]);
  const onTarget = async (task: Task, commit: CommitId) =>
    (await repository.isAncestor(commit, targetTip)) ? commit : successorOf(repository, task, commit, targetTip);
  for (const { task, commit } of tasks) {
    const here = gone.has(commit) ? await successorOf(repository, task, commit, tip) : commit;
    // A feature branch may be begun again once its work is on the target.
    const now = here === 'none' && task.options.onto ? await onTarget(task, commit) : here;
    if (now === 'unknown') continue;
    const isGone = now === 'none' || isReverted(commit, reverts) || isReverted(now, reverts);
    const event = isGone ? removal(backlog, task, commit, branch) : await finding(repository, task, now);
    project.log.transaction(() => event && backlog.get(task.id).since === task.since && backlog.record(event));
  }
}

function removal(backlog: Backlog, { id, removed }: Task, commit: CommitId, branch: string): TaskEvent | undefined {
  if (removed) return undefined;
  // One that is only admitted may have moved the target, and not yet logged that.
  const landing = [...backlog.inState('landed'), ...backlog.unsettled()];
  const by = landing.find(({ reverts }) => reverts === commit)?.id;
  const why = by
    ? `It landed as ${commit.slice(0, 8)}, and task ${by} reverted it. Tasks that come after it wait.`
    : `It landed as ${commit.slice(0, 8)}, and that work is no longer on ${branch}. Tasks that come after it wait. \`assay task retry ${id}\` makes it again, and \`assay task cancel ${id}\` lets it go.`;
  return { type: 'task.removed', task: id, why, by };
}

async function finding(repository: Repository, task: Task, commit: CommitId): Promise<TaskEvent | undefined> {
  const isInPlace = commit === task.commit;
  if (isInPlace && !task.why) return undefined;
  if (await hasReceipt(repository, commit)) return { type: 'task.found', task: task.id, commit };
  const name = commit.slice(0, 8);
  const why = `Its commit was rewritten as ${name}, which has no receipt. \`assay judge ${name}\` judges it as it is.`;
  return isInPlace ? undefined : { type: 'task.found', task: task.id, commit, why };
}

/** Git can be set to copy a note to a rewritten commit, which the receipt in it does not name. */
async function hasReceipt(repository: Repository, commit: CommitId): Promise<boolean> {
  const { parseEnvelope, statementIn } = await import('../kernel/receipts/envelope.ts');
  const lines = await readNote(repository, commit);
  const statements = lines.flatMap((line) => orElse(() => statementIn(parseEnvelope(line)), []));
  return statements.some(
    ({ subject, predicate }) =>
      subject[0]?.digest.gitCommit === commit && ![undefined, 'refused'].includes(textAt(predicate, 'verdict')),
  );
}
