import { haltSignal } from '../../agents/oversight/halt.ts';
import { addUsage, NO_USAGE } from '../../agents/usage.ts';
import { type Fill, type FillAttempt, type FillOptions, fill as fillModule } from '../../modules/fill/fill.ts';
import { shortId } from '../../modules/names.ts';
import { type SplitAttempt, split as splitModule } from '../../modules/split/split.ts';
import { openWorkspace, type Workspace } from '../../modules/workspace.ts';
import { interruptSignal } from '../interrupt.ts';
import { cost } from '../tasks/words.ts';
import { plural } from '../ui/format.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { indent, printable } from '../ui/style.ts';
import { describeCheckout } from './change.ts';
import { renderDifferences } from './examine.ts';
import { coloured, paragraphs, renderFaults } from './words.ts';

type FillFlags = Reporting & Pick<FillOptions, 'agent' | 'attempts' | 'parallel'>;

export async function fill(name: string, options: FillFlags): Promise<void> {
  const onAttempt = (attempt: FillAttempt) => options.json || print(renderAttempt(attempt));
  const workspace = await openWorkspace();
  const result = await fillModule(workspace, name, { ...options, signal: signalFor(workspace), onAttempt });
  const { differences } = result;
  report(options, result, () => `\n${paragraphs(summary(result), differences ? renderDifferences(differences) : '')}`);
  if (!result.chosen) process.exitCode = exitCodeOf(result.attempts);
}

export async function split(name: string, options: Omit<FillFlags, 'parallel'>): Promise<void> {
  const onAttempt = (attempt: SplitAttempt) => options.json || print(renderAttempt(attempt));
  const workspace = await openWorkspace();
  const result = await splitModule(workspace, name, { ...options, signal: signalFor(workspace), onAttempt });
  const { attempts, accepted } = result;
  report(options, result, () => {
    if (!accepted) return `\n${tally(attempts)} Nothing has changed.`;
    const next = `The new contracts are yours to read: \`git show ${accepted.branch}\`.\nThen \`git merge ${accepted.branch}\` and \`assay module build\`.`;
    return `\n${paragraphs(tally(attempts), printable(accepted.summary), printable(next))}`;
  });
  if (!accepted) process.exitCode = exitCodeOf(attempts);
}

function signalFor({ project }: Workspace): AbortSignal {
  const signal = AbortSignal.any([interruptSignal(), haltSignal(project)]);
  signal.throwIfAborted();
  return signal;
}

const exitCodeOf = (attempts: SplitAttempt[]) => (attempts.some(({ verdict }) => verdict === 'error') ? 2 : 1);

function renderAttempt({ number, verdict, artifact, lines, reasons }: SplitAttempt & Partial<FillAttempt>): string {
  const head = `Attempt ${number}: ${coloured(verdict)}${artifact ? ` ${shortId(artifact)}, ${plural(lines ?? 0, 'line')}` : ''}`;
  return reasons.length > 0 ? `${head}\n${indent(renderFaults(reasons))}` : head;
}

function tally(attempts: SplitAttempt[]): string {
  const passed = attempts.filter(({ verdict }) => verdict === 'admitted').length;
  const spent = cost(attempts.map(({ usage }) => usage).reduce(addUsage, NO_USAGE));
  return `${passed} of ${plural(attempts.length, 'attempt')} passed${spent && `, for ${spent}`}.`;
}

function summary({ name, attempts, chosen }: Fill): string {
  if (!chosen) return `${tally(attempts)} Nothing has changed.`;
  const standing = chosen.live ? `${shortId(chosen.artifact)} is live.` : `The pinned artifact of ${name} stays live.`;
  const hint = `Commit or remove them, then run \`assay module checkout ${name} ${shortId(chosen.artifact)}\`.`;
  return `${tally(attempts)} ${standing}\n${describeCheckout(chosen, hint)}`;
}
