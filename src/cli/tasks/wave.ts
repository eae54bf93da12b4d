import { type Door, openAssay } from '../../assay.ts';
import { reviveWatchdog } from '../../fleet/watchdog/heartbeat.ts';
import type { WaveOptions } from '../../fleet/wave/wave.ts';
import type { SharedOptions } from '../../tasks/import.ts';
import { AssayError } from '../../util/errors.ts';
import { interruptSignal } from '../interrupt.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';
import { printable } from '../ui/style.ts';
import { chooseBranch } from './destination.ts';
import { LiveView } from './live.ts';
import { actOnEach } from './several.ts';
import { exitCodeOf, renderWave } from './wave-view.ts';

export async function doTask(prompt: string, options: Reporting & SharedOptions): Promise<void> {
  const assay = await openAssay();
  await assay.internal.requireReady(options.agent);
  const { id } = await assay.tasks.add({ ...options, prompt, onto: await chooseBranch(assay, options) });
  await workOne(assay, id, {}, options);
}

export async function wave(
  ids: string[],
  options: Reporting & Pick<WaveOptions, 'lanes' | 'watch' | 'cluster'>,
): Promise<void> {
  if (options.watch) printAside('Watching for tasks. Ctrl-C stops, and loses nothing.');
  const { tasks, stop, words } = await watched(await openAssay(), {
    lanes: options.lanes,
    watch: options.watch,
    cluster: options.cluster,
    only: ids.length > 0 ? ids : undefined,
  });
  report(options, { tasks, stop }, () => words);
}

export async function approve(ids: string[], options: Reporting & { attempt?: number }): Promise<void> {
  const assay = await openAssay();
  const [id = '', ...others] = ids;
  if (others.length > 0) return approveAll(assay, ids, options);
  if ((await assay.tasks.approve(id, options)).state === 'admitted') return workOne(assay, id, { lanes: 0 }, options);
  const words = `Approved the tests of task ${id}. \`assay wave\` runs its IMPL stage.`;
  report(options, await assay.tasks.show(id), () => words);
}

/** They land in one wave, so the merge queue judges them together. */
async function approveAll(assay: Door, ids: string[], options: Reporting & { attempt?: number }): Promise<void> {
  if (options.attempt) throw new AssayError('usage', '--attempt goes with one task.');
  const { tasks: approved, errors } = await actOnEach(assay, ids, (id) => assay.tasks.approve(id));
  if (approved.length === 0) return report(options, { tasks: [], errors, stop: null }, () => 'Nothing was approved.');
  const { tasks, stop, words } = await watched(assay, { lanes: 0, only: approved.map(({ id }) => id) });
  process.exitCode ||= Number(errors.length > 0);
  report(options, { tasks, errors, stop }, () => words);
}

export async function promote(id: string, named: string[], options: Reporting): Promise<void> {
  const assay = await openAssay();
  const { files, carrier } = await assay.tasks.promote(id, named);
  const promoted = printable(`Promoted ${files.join(', ')}.`);
  const next = 'The next attempt sees them, and they land with the change.';
  if (!carrier) return report(options, { id, files }, () => `${promoted} ${next}`);
  printAside(promoted);
  await workOne(assay, carrier, {}, options, { files });
}

export async function workOne(
  assay: Door,
  id: string,
  wave: WaveOptions,
  options: Reporting,
  more = {},
): Promise<void> {
  const { only, stop, words } = await watched(assay, { ...wave, only: [id] });
  report(options, { ...(only ?? (await assay.tasks.show(id))), ...more, stop }, () => words);
}

/** Runs a wave in view, and sets the exit code. `only` is its task, where it had just one. */
export async function watched(assay: Door, options: WaveOptions) {
  if (reviveWatchdog(process.argv[1] ?? '')) printAside("The watchdog's heartbeat was stale, so it was started again.");
  const view = new LiveView();
  const result = await assay.waves
    .run({ ...options, signal: interruptSignal(), onProgress: (progress) => view.show(progress) })
    .finally(() => view.close());
  process.exitCode = exitCodeOf(result, options.watch);
  const [first, second] = result.tasks;
  const only = first && !second ? await assay.tasks.show(first.id) : undefined;
  return { ...result, only, words: renderWave(result, only) };
}
