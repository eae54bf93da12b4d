import { posix } from 'node:path';
import type { Files } from '../../kernel/tree.ts';
import type { Contract } from './identity.ts';

export interface TestSet {
  /** By the path at which each is mounted. Held-out ones take the place of the visible. */
  tests: Files;
  /** By their paths inside their own folder. */
  cases: Files;
}

export function isHeldoutCases(contract: Contract, path: string): boolean {
  const isJudgedByCasesAlone = Object.keys(contract.tests).length === 0;
  return /(^|[./])conformance\.json$/.test(path) || (isJudgedByCasesAlone && path.endsWith('.json'));
}

/** Where a held-out test stands in the module's folder. One that is already under `tests/` stays where it is. */
export function mountPathOf(contract: Contract, path: string): string {
  const folders = Object.keys(contract.tests).map((test) => (test.includes('/') ? (test.split('/')[0] ?? '') : ''));
  const folder = folders.includes('tests') ? 'tests' : (folders[0] ?? 'tests');
  return path.startsWith(`${folder}/`) ? path : posix.join(folder, path);
}

export function heldoutOf(contract: Contract): TestSet {
  const entries = Object.entries(contract.heldout);
  const tests = entries.filter(([path]) => !isHeldoutCases(contract, path));
  return {
    tests: Object.fromEntries(tests.map(([path, file]) => [mountPathOf(contract, path), file])),
    cases: Object.fromEntries(entries.filter(([path]) => isHeldoutCases(contract, path))),
  };
}
