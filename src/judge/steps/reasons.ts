import { type Reason, refusal } from '../../kernel/reason.ts';
import { describeEnding } from '../../sandbox/sandbox.ts';
import type { FileFailure, Run, Test } from '../run/results.ts';

const SHOWN = 10;
const DETAILED = 3;

export function nameOf({ name, file }: Test): string {
  return file ? `"${name}" in ${file}` : `"${name}"`;
}

/** `what` completes a sentence that starts with the test's name. */
export function aboutTest(code: string, test: Test, what: string): Reason {
  const where = { ...(test.file && { file: test.file }), test: test.name };
  return refusal(code, `${nameOf(test)} ${what}.`, { where, detail: test.message });
}

export function aboutFault(code: string, { check, file, message }: FileFailure): Reason {
  if (!file) return refusal(code, `The check "${check}" failed outside any test.`, { detail: message });
  return refusal(code, `${file} could not be loaded, or failed outside any test.`, {
    where: { file },
    detail: message,
  });
}

export function neverRun(file: string): Reason {
  return refusal('test-not-run', `${file} defines tests, and no check runs them.`, { where: { file } });
}

/** Says what became of a run that broke down, without the full stop. */
export function describeBreakdown({ check, stage, ending, unread }: Run): string {
  if (stage === 'build') return `The build ${describeEnding(ending)}`;
  const cause = ending.kind === 'exited' && unread ? `, and ${unread}` : '';
  return `The check "${check}" ${describeEnding(ending)}${cause}`;
}

export function aboutBreakdown(run: Run): Reason {
  const message = `${describeBreakdown(run)}.`;
  const place = { detail: run.output };
  if (run.stage === 'build') return refusal('build-failed', message, place);
  return run.ending.kind === 'exited' ? refusal('check-failed', message, place) : refusal('over-limit', message, place);
}

/** Drops repeats, and keeps the first few of each code: a broken import can fail thousands of tests. */
export function abridged(reasons: Reason[]): Reason[] {
  const distinct = [...new Map(reasons.map((reason) => [reason.message, reason])).values()];
  return [...new Set(distinct.map(({ code }) => code))].flatMap((code) => {
    const all = distinct
      .filter((reason) => reason.code === code)
      .map(({ detail, ...reason }, index) => (detail && index < DETAILED ? { ...reason, detail } : reason));
    const next = all[SHOWN];
    if (!next || next.outcome === 'needs-approval') return all;
    const message = `There are ${all.length - SHOWN} more of this kind.`;
    return [...all.slice(0, SHOWN), { code, outcome: next.outcome, audience: next.audience, message }];
  });
}

export function listed(lines: string[]): string {
  const rest = lines.length > SHOWN ? [`… and ${lines.length - SHOWN} more`] : [];
  return [...lines.slice(0, SHOWN), ...rest].join('\n');
}
