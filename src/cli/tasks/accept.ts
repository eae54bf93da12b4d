import { judgeExtensions } from '../../compose.ts';
import { type Acceptance, acceptFailures } from '../../fleet/accept.ts';
import { summarize } from '../../tasks/summary.ts';
import { interruptSignal } from '../interrupt.ts';
import { plural } from '../ui/format.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { renderReasons } from '../ui/reasons.ts';
import { indent, oneLine, style } from '../ui/style.ts';
import { openFleet } from './open.ts';
import { watched } from './wave.ts';
import { renderWave } from './wave-view.ts';

export async function accept(options: Reporting): Promise<void> {
  const { project } = await openFleet();
  const acceptance = await acceptFailures(project, { extensions: judgeExtensions, signal: interruptSignal() });
  const { reasons, accepted, freed } = acceptance;
  if (reasons.length > 0) process.exitCode = 2;
  if (freed.length === 0) return report(options, { accepted, reasons, tasks: [] }, () => render(acceptance));
  if (!options.json) print(render(acceptance));
  const result = await watched(project, { lanes: 0, only: freed });
  report(options, { accepted, reasons, tasks: result.tasks.map(summarize) }, () => renderWave(project, result));
}

function render({ reasons, accepted }: Acceptance): string {
  if (reasons.length > 0) return `Nothing was accepted.\n${renderReasons(reasons)}`;
  if (accepted.length === 0) return 'There is no failure on the target to accept.';
  return [
    `Accepted ${plural(accepted.length, 'failure')} on the target:`,
    ...accepted.map(({ test, cause }) => indent(`${oneLine(test, 300)}\n${indent(style.dim(oneLine(cause, 200)))}`)),
    'Work may now land while these fail, and nothing checks what they guard.',
  ].join('\n');
}
