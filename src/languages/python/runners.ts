import { HOOKS, REPORTS } from '../shared/places.ts';
import type { ReportEntry } from '../shared/report.ts';
import { type Runner, readJsonLinesLazily, readJunitLazily } from '../shared/runner.ts';

// Pytest's own tracebacks parse the test file again for each failure, and the tripwire makes hundreds.
const PYTEST_FLAGS = `--tb=native -rfER --junitxml=${REPORTS}/pytest.xml -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0`;

export const runners = {
  pytest: {
    files: /\.(py|rst|txt)$/,
    tool: 'python3',
    env: (own) => throughTox('PYTEST_ADDOPTS', `${own.PYTEST_ADDOPTS ?? ''} ${PYTEST_FLAGS}`),
    read: readJunitLazily,
    annotate: withReruns,
  },
  unittest: {
    files: /\.py$/,
    tool: 'python3',
    shim: true,
    aliases: ['python'],
    assets: ['sitecustomize.py'],
    env: (own) => throughTox('PYTHONPATH', [HOOKS, own.PYTHONPATH ?? []].flat().join(':')),
    read: readJsonLinesLazily,
  },
} satisfies Record<string, Runner>;

/** tox passes on only the variables that it is told to, and its versions 3 and 4 are told in different ways. */
function throughTox(name: string, value: string): Record<string, string> {
  return { [name]: value, TOX_TESTENV_PASSENV: name, TOX_OVERRIDE: `testenv.pass_env+=${name}` };
}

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
