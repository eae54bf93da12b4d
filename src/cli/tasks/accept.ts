import { openAssay } from '../../assay.ts';
import type { Acceptance } from '../../fleet/accept.ts';
import { interruptSignal } from '../interrupt.ts';
import { plural } from '../ui/format.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { renderReasons } from '../ui/reasons.ts';
import { indent, oneLine, style } from '../ui/style.ts';
import { watched } from './wave.ts';

export async function accept(options: Reporting): Promise<void> {
  const assay = await openAssay();
  const acceptance = await assay.judge.accept({ signal: interruptSignal() });
  const { reasons, accepted, freed } = acceptance;
  if (reasons.length > 0) process.exitCode = 2;
  if (freed.length === 0) return report(options, { accepted, reasons, tasks: [] }, () => render(acceptance));
  if (!options.json) print(render(acceptance));
  const { tasks, words } = await watched(assay, { lanes: 0, only: freed });
  report(options, { accepted, reasons, tasks }, () => words);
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
