import { INTENTS } from '../../pipeline/intents.ts';
import { labelOf } from '../../pipeline/levels.ts';
import { table } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { style } from '../ui/style.ts';

export function intents(options: Reporting): void {
  const all = INTENTS.map(({ name, level, language }) => ({ name, safety: labelOf(level), language }));
  const head = ['intent', 'safety', 'language'].map(style.dim);
  report(options, { intents: all }, () => table([head, ...all.map(Object.values)]));
}
