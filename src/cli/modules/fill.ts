import { haltSignal } from '../../agents/oversight/halt.ts';
import { addUsage, NO_USAGE } from '../../agents/usage.ts';
import { type Fill, type FillAttempt, type FillOptions, fill as fillModule } from '../../modules/fill/fill.ts';
import { shortId } from '../../modules/names.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { interruptSignal } from '../interrupt.ts';
import { cost } from '../tasks/words.ts';
import { plural } from '../ui/format.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { indent } from '../ui/style.ts';
import { describeCheckout } from './change.ts';
import { coloured, renderFaults } from './words.ts';

type FillFlags = Reporting & Pick<FillOptions, 'agent' | 'attempts' | 'parallel'>;

export async function fill(name: string, options: FillFlags): Promise<void> {
  const onAttempt = (attempt: FillAttempt) => options.json || print(renderAttempt(attempt));
  const workspace = await openWorkspace();
  const signal = AbortSignal.any([interruptSignal(), haltSignal(workspace.project)]);
  signal.throwIfAborted();
  const result = await fillModule(workspace, name, { ...options, signal, onAttempt });
  report(options, result, () => `\n${summary(result)}`);
  if (!result.chosen) process.exitCode = result.attempts.some(({ verdict }) => verdict === 'error') ? 2 : 1;
}

function renderAttempt({ number, verdict, artifact, lines, reasons }: FillAttempt): string {
  const head = `Attempt ${number}: ${coloured(verdict)}${artifact ? ` ${shortId(artifact)}, ${plural(lines ?? 0, 'line')}` : ''}`;
  return reasons.length > 0 ? `${head}\n${indent(renderFaults(reasons))}` : head;
}

function summary({ name, attempts, chosen }: Fill): string {
  const passed = attempts.filter(({ verdict }) => verdict === 'admitted').length;
  const spent = cost(attempts.map(({ usage }) => usage).reduce(addUsage, NO_USAGE));
  const tally = `${passed} of ${plural(attempts.length, 'attempt')} passed${spent && `, for ${spent}`}.`;
  if (!chosen) return `${tally} Nothing has changed.`;
  const standing = chosen.live ? `${shortId(chosen.artifact)} is live.` : `The pinned artifact of ${name} stays live.`;
  const hint = `Commit or remove them, then run \`assay module checkout ${name} ${shortId(chosen.artifact)}\`.`;
  return `${tally} ${standing}\n${describeCheckout(chosen, hint)}`;
}
