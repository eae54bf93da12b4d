import { judgeExtensions } from '../../compose.ts';
import { approveTask } from '../../fleet/actions.ts';
import { promoteTests } from '../../fleet/promote.ts';
import { reviveWatchdog } from '../../fleet/watchdog/heartbeat.ts';
import { requireReady } from '../../fleet/wave/preflight.ts';
import type { WaveResult } from '../../fleet/wave/progress.ts';
import { runWave, type WaveOptions } from '../../fleet/wave/wave.ts';
import type { Project } from '../../kernel/project.ts';
import { addTasks, type NewTask } from '../../tasks/add.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { describeTask } from '../../tasks/detail.ts';
import { summarize } from '../../tasks/summary.ts';
import { interruptSignal } from '../interrupt.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';
import { printable } from '../ui/style.ts';
import { LiveView } from './live.ts';
import { openFleet } from './open.ts';
import { exitCodeOf, renderWave } from './wave-view.ts';

export async function doTask(prompt: string, options: Reporting & Omit<NewTask, 'prompt'>): Promise<void> {
  const { project } = await openFleet();
  await requireReady(project, options.agent);
  for (const { id } of await addTasks(project, [{ ...options, prompt }])) await workOne(project, id, {}, options);
}

export async function wave(options: Reporting & Pick<WaveOptions, 'lanes' | 'watch'>): Promise<void> {
  const { project } = await openFleet();
  if (options.watch) printAside('Watching for tasks. Ctrl-C stops, and loses nothing.');
  const result = await watched(project, { lanes: options.lanes, watch: options.watch });
  report(options, { tasks: result.tasks.map(summarize), stop: result.stop ?? null }, () => renderWave(project, result));
}

export async function approve(id: string, options: Reporting & { attempt?: number }): Promise<void> {
  const { project } = await openFleet();
  const task = await approveTask(project, id, options.attempt);
  if (task.state === 'admitted') return workOne(project, id, { lanes: 0 }, options);
  report(
    options,
    describeTask(project, task, 'person'),
    () => `Approved the tests of task ${id}. \`assay wave\` runs its IMPL stage.`,
  );
}

export async function promote(id: string, named: string[], options: Reporting): Promise<void> {
  const { project } = await openFleet();
  const { files, carrier } = await promoteTests(project, id, named);
  const promoted = printable(`Promoted ${files.join(', ')}.`);
  if (!carrier)
    return report(
      options,
      { id, files },
      () => `${promoted} The next attempt sees them, and they land with the change.`,
    );
  printAside(promoted);
  await workOne(project, carrier.id, {}, options, { files });
}

async function workOne(project: Project, id: string, wave: WaveOptions, options: Reporting, more = {}): Promise<void> {
  const result = await watched(project, { ...wave, only: [id] });
  const task = describeTask(project, new Backlog(project).get(id), 'person');
  report(options, { ...task, ...more, stop: result.stop ?? null }, () => renderWave(project, result));
}

export async function watched(project: Project, options: WaveOptions): Promise<WaveResult> {
  if (reviveWatchdog(process.argv[1] ?? '')) printAside("The watchdog's heartbeat was stale, so it was started again.");
  const view = new LiveView();
  try {
    const result = await runWave(project, {
      ...options,
      extensions: judgeExtensions,
      signal: interruptSignal(),
      onProgress: (progress) => view.show(progress),
    });
    process.exitCode = exitCodeOf(result, options.watch);
    return result;
  } finally {
    view.close();
  }
}
