import { readGoEvents } from './go/report.ts';
import { readJestJson, readJsonLines } from './javascript/report.ts';
import { readJunit } from './shared/junit.ts';
import { HOOKS, REPORTS } from './shared/places.ts';
import type { ReadReport, ReportEntry } from './shared/report.ts';
import { withPytestReruns } from './shared/retries.ts';

/** A runner is reached through its environment, so that `npm test`, `make test` and the like need no rewriting. */
export interface Runner {
  /** The test files that it could collect. */
  files: RegExp;
  /** The language's own program, whose version goes on the receipt. */
  tool?: string;
  /** Puts the asset `<tool>-shim.sh` first on the PATH, under the tool's name. */
  shim?: boolean;
  assets?: string[];
  env?(own: Record<string, string>): Record<string, string>;
  read: ReadReport;
  /** Adds what only the runner's output tells. */
  annotate?(entries: ReportEntry[], printed: string): ReportEntry[];
}

function javascript(name: string, read: ReadReport, assets: string[] = [], flags = ''): Runner {
  const options = `--require=${HOOKS}/node-hook.cjs${flags}`;
  return {
    files: /\.([cm]?[jt]sx?|coffee)$/,
    tool: 'node',
    shim: true,
    assets: ['node-hook.cjs', ...assets],
    env: (own) => ({
      ASSAY_RUNNER: name,
      ASSAY_NODE_OPTIONS: options,
      NODE_OPTIONS: `${options} ${own.NODE_OPTIONS ?? ''}`,
    }),
    read,
  };
}

const NODE_REPORTER = ` --test-reporter=${HOOKS}/node-reporter.mjs --test-reporter-destination=stdout`;
// Pytest's own tracebacks parse the test file again for each failure, and the tripwire makes hundreds.
const PYTEST_FLAGS = `--tb=native -rfER --junitxml=${REPORTS}/pytest.xml -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0`;

/** Unittest has no hook in its environment, so it is read only where Assay can rewrite the command: in a module. */
export type KnownRunner = 'node' | 'vitest' | 'jest' | 'mocha' | 'pytest' | 'go' | 'junit' | 'unittest';
export const UNITTEST_MAIN = 'unittest-main.py';

export const RUNNER: Record<KnownRunner, Runner> = {
  node: javascript('node', readJsonLines, ['node-reporter.mjs'], NODE_REPORTER),
  mocha: javascript('mocha', readJsonLines, ['mocha-reporter.cjs']),
  jest: javascript('jest', readJestJson),
  vitest: javascript('vitest', readJestJson),
  pytest: {
    files: /\.(py|rst|txt)$/,
    tool: 'python3',
    env: (own) => ({ PYTEST_ADDOPTS: `${own.PYTEST_ADDOPTS ?? ''} ${PYTEST_FLAGS}` }),
    read: readJunit,
    annotate: withPytestReruns,
  },
  unittest: { files: /\.py$/, assets: [UNITTEST_MAIN], read: readJsonLines },
  go: { files: /_test\.go$/, tool: 'go', shim: true, read: readGoEvents },
  junit: { files: /./, read: readJunit },
};
