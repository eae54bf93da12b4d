import type { HostedCheck } from './github.ts';
import { STATUS_CONTEXT } from './texts.ts';

export interface Expectation {
  /** By GitHub's rules for the target. */
  required: string[];
  /** By `[land] checks`. Where it names none, every check that is reported counts. */
  named: string[];
  /** The commit has workflows and was only just pushed, so their checks may not be listed yet. */
  isEarly: boolean;
  /** Where some checks cannot be read: GitHub's `mergeable_state`, which sums up all of them. */
  summary?: string;
}

export type CheckState = { state: 'green' } | { state: 'failed' | 'pending'; names: string[] };

/** A check that is required and not reported is pending, never green. */
export function checkStateOf(reported: HostedCheck[], { required, named, isEarly, summary }: Expectation): CheckState {
  const isNamed = (check: HostedCheck, name: string) => check.name.toLowerCase() === name.toLowerCase();
  const wanted = [...required, ...named];
  const counted = reported.filter((check) => named.length === 0 || wanted.some((name) => isNamed(check, name)));
  const namesOf = (state: HostedCheck['state']) => counted.filter((one) => one.state === state).map(({ name }) => name);
  // GitHub says neither of these while a required check has not passed, nor `clean` while any other has not.
  const owed = summary === 'clean' || summary === 'unstable' ? named : wanted;
  const missing = owed.filter((name) => !reported.some((check) => isNamed(check, name)));
  const sorted = (names: string[]) => [...new Set(names)].sort();

  const [failed, pending] = [sorted(namesOf('failed')), sorted([...namesOf('pending'), ...missing])];
  if (failed.length > 0) return { state: 'failed', names: failed };
  if (pending.length > 0) return { state: 'pending', names: pending };
  if (summary === 'unstable' && named.length === 0)
    return { state: 'pending', names: ['one that your token cannot read'] };
  const isSilent = reported.every(({ name }) => name === STATUS_CONTEXT);
  return isEarly && isSilent ? { state: 'pending', names: ['any that its workflows start'] } : { state: 'green' };
}
