import { haltOf } from '../../agents/oversight/halt.ts';
import { forgetRejectedLogins } from '../../agents/oversight/pauses.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import { anchorLog, requireLatestLog } from '../../kernel/log/checkpoints.ts';
import type { Project } from '../../kernel/project.ts';
import { followLandings, landingNotices } from '../../queue/landings.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { collectGarbageIfDue } from '../gc.ts';
import { notify } from '../notify.ts';
import { adoptPolicy } from './adopt.ts';
import { Dispatcher } from './dispatcher.ts';
import { Follower } from './follower.ts';
import { takeWaveLock } from './lock.ts';
import { failOtherTargets } from './other-target.ts';
import { oncePerHead } from './per-head.ts';
import type { Stop, WaveProgress, WaveResult } from './progress.ts';
import type { Recall } from './recall.ts';
import { recover } from './recover.ts';
import { TargetReader } from './target-reader.ts';

const TICK_MS = 250;
/** While the log stands still, or a pause holds work up. Either can last for hours. */
const SLOW_TICK_MS = 1000;
const QUIET_AFTER_MS = 5000;

export interface WaveOptions {
  /** Default: the policy's. With 0 it only lands what is admitted. */
  lanes?: number;
  /** Goes on until its signal aborts: takes new tasks, and sits out pauses and halts. */
  watch?: boolean;
  /** Works only these tasks, and those that they come after. */
  only?: string[];
  /** Temporal's address. Lanes and the judge then run on its workers, and `lanes` defaults to as many as they have. */
  cluster?: string;
  signal?: AbortSignal;
  onProgress?(progress: WaveProgress): void;
}

/** Works the backlog until nothing can move. Any number of waves may run at once, and any may be killed. */
export async function runWave(project: Project, options: WaveOptions = {}): Promise<WaveResult> {
  if (options.cluster === undefined) return workBacklog(project, options);
  const [{ Cluster }, { recaller }] = await Promise.all([import('../../cluster/cluster.ts'), import('./recall.ts')]);
  const cluster = await Cluster.open(project, options.cluster, (text) =>
    options.onProgress?.({ kind: 'notice', text }),
  );
  try {
    return await workBacklog(project, options, cluster, recaller(project, cluster));
  } finally {
    await cluster.close();
  }
}

async function workBacklog(
  project: Project,
  options: WaveOptions,
  cluster?: Cluster,
  recall?: Recall,
): Promise<WaveResult> {
  const { onProgress = () => {} } = options;
  const scope = options.only && withPrerequisites(new Backlog(project), options.only);
  const follower = new Follower(project, scope, onProgress);
  const halt = haltOf(project);
  if (halt) project.log.append({ type: 'wave.halted', status: 'HALTED', reason: halt.reason });
  if (halt) await recall?.('all');
  if (halt && !options.watch) return { tasks: follower.tasks(), stop: { cause: 'halted', halt } };

  await requireLatestLog(project);
  const { branch, notices, pulls } = await adoptPolicy(project);
  await followLandings(project);
  for (const text of [...notices, ...landingNotices(project)]) onProgress({ kind: 'notice', text });
  forgetRejectedLogins(project);
  const targets = new TargetReader(project, branch, pulls, cluster);
  const waveLock = takeWaveLock(project, scope !== undefined || options.lanes === 0);
  const dispatcher = new Dispatcher(project, targets, { ...options, wave: waveLock.id, scope, onProgress });
  let stop: Stop | undefined;
  try {
    stop = await drive(project, branch, dispatcher, { ...options, recall }, () => {
      waveLock.pulse();
      follower.catchUp();
    });
  } finally {
    await dispatcher.abort('The wave stopped.');
    waveLock.leave();
  }
  follower.catchUp();
  const result = { tasks: follower.tasks(), stop };
  await closeWave(project, result, onProgress);
  return result;
}

async function drive(
  project: Project,
  branch: string,
  dispatcher: Dispatcher,
  { watch, signal, recall }: WaveOptions & { recall?: Recall },
  onTick: () => void,
): Promise<Stop | undefined> {
  const failStrays = oncePerHead(project, () => failOtherTargets(project, branch));
  const movedAt = oncePerHead(project, () => performance.now());
  for (;;) {
    onTick();
    const halt = haltOf(project);
    if (signal?.aborted || halt) await dispatcher.abort(halt ? 'The project was halted.' : 'The wave was interrupted.');
    if (signal?.aborted) return { cause: 'interrupted' };
    if (halt) await recall?.('all');
    if (halt && !watch) return { cause: 'halted', halt };
    if (!halt) await recover(project, dispatcher.wave);
    if (!halt) await failStrays();
    if (!halt) await recall?.('unwanted');
    const state = halt ? undefined : await dispatcher.dispatch();
    if (state?.stop?.cause === 'day-budget') await recall?.('all');
    if (state && !state.busy && (!watch || state.stop?.cause === 'error')) return state.stop;
    const isQuiet = state?.stop || performance.now() - movedAt() > QUIET_AFTER_MS;
    await dispatcher.untilSomethingEnds(isQuiet ? SLOW_TICK_MS : TICK_MS, signal);
  }
}

async function closeWave(
  project: Project,
  { tasks, stop }: WaveResult,
  onProgress: (progress: WaveProgress) => void,
): Promise<void> {
  if (tasks.length > 0) {
    const landed = tasks.filter(({ state }) => state === 'landed').length;
    const text = `The wave ${stop ? `stopped (${stop.cause})` : 'ended'}: ${landed} of ${tasks.length} tasks landed.`;
    for (const problem of await notify(project, { event: 'wave-ended', text }))
      onProgress({ kind: 'notice', text: problem });
  }
  await collectGarbageIfDue(project);
  await anchorLog(project);
}

function withPrerequisites(backlog: Backlog, ids: string[]): Set<string> {
  const scope = new Set(ids);
  for (const id of scope) {
    for (const before of backlog.get(id).options.after) if (backlog.get(before).state !== 'landed') scope.add(before);
  }
  return scope;
}
