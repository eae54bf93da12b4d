import { HOOKS, REPORTS } from '../shared/places.ts';
import type { ReportEntry } from '../shared/report.ts';
import { type Runner, readJsonLinesLazily, readJunitLazily } from '../shared/runner.ts';

// Pytest's own tracebacks parse the test file again for each failure, and the tripwire makes hundreds.
const PYTEST_FLAGS = `--tb=native -rfER --junitxml=${REPORTS}/pytest.xml -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0`;
const UNITTEST_MAIN = 'unittest-main.py';

export const runners = {
  pytest: {
    files: /\.(py|rst|txt)$/,
    tool: 'python3',
    env: (own) => ({ PYTEST_ADDOPTS: `${own.PYTEST_ADDOPTS ?? ''} ${PYTEST_FLAGS}` }),
    read: readJunitLazily,
    annotate: withReruns,
  },
  unittest: {
    files: /\.py$/,
    assets: [UNITTEST_MAIN],
    read: readJsonLinesLazily,
    launch(command) {
      const at = command.findIndex((word, index) => word === '-m' && command[index + 1] === 'unittest');
      return at > 0 ? command.toSpliced(at, 2, `${HOOKS}/${UNITTEST_MAIN}`) : undefined;
    },
    isForModulesOnly: true,
  },
} satisfies Record<string, Runner>;

/** Some releases of pytest-rerunfailures leave no trace in the report, and name what they retried only in the summary. */
function withReruns(entries: ReportEntry[], printed: string): ReportEntry[] {
  // A test's id starts where pytest was started, which need not be the root.
  const reruns = [...printed.matchAll(/^RERUN (?:[^:\n]*\/)?([^/:\n]+::.*)$/gm)];
  const ids = new Set(reruns.map(([, id = '']) => id.replaceAll('::', ' > ')));
  return entries.map((entry) =>
    ids.has(`${entry.file.split('/').at(-1)} > ${entry.name?.replaceAll('::', ' > ')}`)
      ? { ...entry, retried: true }
      : entry,
  );
}
