import type { Policy } from '../../kernel/policy/policy.ts';
import { matchGlobs } from '../../util/globs.ts';
import { type FileFailure, labelOf, type Run, type Test } from '../run/results.ts';

const plain = (name: string) => name.replaceAll(' > ', '::');

/** Whether `known_failures` names a test: by its file, its name, or both as `file::name`. */
export function knownFailures({ tests }: Policy): (failure: { file: string; name?: string }) => boolean {
  const names = new Set(tests.known_failures.map(plain));
  const inFile = matchGlobs(tests.known_failures.filter((entry) => entry.length < 1000));
  return ({ file, name = '' }) =>
    [labelOf({ file, name }), name, name.split(' > ').at(-1) ?? ''].some((form) => names.has(plain(form))) ||
    (file !== '' && inFile(file));
}

export function isKnownCheck({ tests }: Policy, check: string): boolean {
  return tests.known_failures.includes(check);
}

export function failuresIn(runs: Run[]): (Test | FileFailure)[] {
  return runs.flatMap((run) => [...run.faults, ...run.tests.filter((test) => test.status === 'failed')]);
}

/** The failures that `known_failures` names neither themselves nor by their check. */
export function unknownFailures(policy: Policy, runs: Run[]): (Test | FileFailure)[] {
  const isKnown = knownFailures(policy);
  // A new project's runner may fail for want of any test, and names none.
  return failuresIn(runs).filter(
    (failure) => labelOf(failure) !== '' && !isKnown(failure) && !isKnownCheck(policy, failure.check),
  );
}
