import { posix } from 'node:path';
import * as z from 'zod/mini';
import type { ReportEntry, TestStatus } from '../shared/report.ts';
import type { Sources } from '../shared/sources.ts';

const event = z.object({
  Action: z.string(),
  Package: z._default(z.string(), ''),
  Test: z.optional(z.string()),
  Output: z._default(z.string(), ''),
});
const STATUS: Record<string, TestStatus> = { pass: 'passed', fail: 'failed', skip: 'skipped' };

/** The events of `go test -json`. They name packages, so each test's file is found from its function's name. */
export function readGoEvents(text: string, sources: Sources): ReportEntry[] {
  const fileOf = indexTestFunctions(sources);
  const tests = new Map<string, ReportEntry>();
  /** By package, the tests that failed and then ran again. */
  const repeated = new Map<string, Set<ReportEntry>>();
  let outsideTests = '';
  const faults: ReportEntry[] = [];
  for (const line of text.split('\n')) {
    // Before Go 1.24, that a package did not compile is told in plain text.
    if (/^FAIL\s.*\[(build|setup) failed\]/.test(line)) faults.push({ file: '', status: 'failed', message: line });
    if (!line.startsWith('{')) continue;
    const { Action, Package, Test, Output } = event.parse(JSON.parse(line));
    if (Test === undefined) {
      outsideTests = (outsideTests + Output).slice(-4000);
      // With -count a test runs again whatever it did. Only a package that passes in the end shows a retry.
      for (const test of STATUS[Action] ? (repeated.get(Package) ?? []) : []) {
        if (Action === 'fail') test.status = 'failed';
        else test.retried = true;
      }
      if (STATUS[Action]) repeated.delete(Package);
      const explained = () =>
        [...tests].some(([key, test]) => key.startsWith(`${Package} `) && test.status === 'failed');
      if (Action === 'fail' && !explained()) faults.push({ file: '', status: 'failed', message: outsideTests });
      continue;
    }
    // A test that starts and never ends was cut off by a panic or an exit.
    const test = tests.get(`${Package} ${Test}`) ?? { file: fileOf(Package, Test), name: Test, status: 'failed' };
    if (Action === 'run' && tests.has(`${Package} ${Test}`)) {
      if (test.status === 'failed') repeated.set(Package, (repeated.get(Package) ?? new Set()).add(test));
      test.status = 'failed';
    }
    test.message = `${test.message ?? ''}${Output}`.slice(-4000);
    test.status = STATUS[Action] ?? test.status;
    tests.set(`${Package} ${Test}`, test);
  }
  return [...tests.values(), ...faults];
}

function indexTestFunctions(sources: Sources): (importPath: string, test: string) => string {
  const modules = [...sources.paths]
    .filter((path) => posix.basename(path) === 'go.mod')
    .map((path) => ({ root: posix.dirname(path), name: /^module\s+"?([^\s"]+)/m.exec(sources.read(path))?.[1] ?? '' }))
    .sort((a, b) => b.root.length - a.root.length);
  const files = new Map<string, string>();
  for (const path of [...sources.paths].filter((path) => path.endsWith('_test.go'))) {
    const module = modules.find(({ root }) => root === '.' || path.startsWith(`${root}/`));
    const importPath = posix.join(module?.name ?? '', posix.relative(module?.root ?? '.', posix.dirname(path)));
    for (const [, name] of sources.read(path).matchAll(/^func ((?:Test|Example|Fuzz)[^\s(]*)/gm)) {
      files.set(`${importPath} ${name}`, path);
    }
  }
  return (importPath, test) => files.get(`${importPath} ${test.split('/')[0]}`) ?? '';
}
