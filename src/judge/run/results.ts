import { stripVTControlCharacters } from 'node:util';
import type { Counts } from '../../kernel/receipts/evidence.ts';
import { anyOf } from '../../languages/languages.ts';
import type { ReportEntry, TestStatus } from '../../languages/shared/report.ts';
import { type Ending, type Finished, succeeded } from '../../sandbox/sandbox.ts';

const EXCERPT = 2000;
const NOISE = anyOf(({ failures }) => failures?.noise);
/** The number in a name such as "add (line 5)", or after the name of a file and a colon. */
const LINE_NUMBER = /(?<=\b(?:line|column)[ :=_-]?|\.[a-z]{1,7}:(?:\d{1,6}:)?|#L)\d+/gi;

/** A test is its check, file, full name and occurrence. A line number in its name is no part of that, so it may move. */
export interface Test {
  check: string;
  /** Empty where the runner does not tell. */
  file: string;
  name: string;
  occurrence: number;
  status: TestStatus;
  message?: string;
  /** How long it took, where the runner tells. */
  ms?: number;
  typesOnly?: ReportEntry['typesOnly'];
  fileGuessed?: ReportEntry['fileGuessed'];
  /** It failed, and passed on a retry: the runner's own, or the judge's once it was shown to be flaky on the base. */
  flaky?: 'runner' | 'judge';
}

/** A failure outside every test, such as a file that cannot be loaded. */
export interface FileFailure {
  check: string;
  file: string;
  message: string;
}

/** One check, run once. Plain JSON, so that it can be cached. */
export interface Run {
  check: string;
  /** A failed build ends the run before the check starts. */
  stage: 'build' | 'check';
  ending: Ending;
  /** The end of what it printed. */
  output: string;
  seconds: number;
  /** Why a check with a runner has no results. */
  unread?: string;
  tests: Test[];
  faults: FileFailure[];
  /** Files that the runner collected, and that passed without naming a test. */
  silent: string[];
  /** Files whose process was ended early. */
  unfinished: string[];
  /** Test files that were written to while it ran. */
  rewritten: string[];
}

export function runOf(check: string, { ending, stdout, stderr }: Finished, entries: ReportEntry[] = []): Run {
  const tests: Test[] = [];
  for (const { file, name, status, message, retried, ...facts } of entries) {
    if (name === undefined || status === 'unfinished') continue;
    const why = status === 'failed' ? { message: excerpt(message ?? '') } : {};
    const flaky = retried && status === 'passed' ? 'runner' : undefined;
    tests.push({
      check,
      file: wellFormed(file),
      name: wellFormed(name),
      occurrence: 0,
      status,
      flaky,
      ...facts,
      ...why,
    });
  }
  numberNamesakes(tests);
  const wholeFiles = (...statuses: string[]) =>
    entries.filter(({ name, status }) => name === undefined && statuses.includes(status));
  return {
    check,
    stage: 'check',
    ending,
    output: [stdout, stderr].map(tail).filter(Boolean).join('\n'),
    seconds: 0,
    tests,
    faults: wholeFiles('failed').map(({ file, message }) => ({ check, file, message: excerpt(message ?? '') })),
    silent: wholeFiles('passed', 'skipped').map(({ file }) => file),
    unfinished: wholeFiles('unfinished').map(({ file }) => file),
    rewritten: [],
  };
}

/** In the order of their lines where their names tell it, since a runner may report them in any. */
function numberNamesakes(tests: Test[]): void {
  const seen = new Map<string, number>();
  const placed = tests.map((test) => ({ test, line: Number(test.name.match(LINE_NUMBER)?.[0] ?? 0) }));
  for (const { test } of placed.sort((a, b) => a.line - b.line)) {
    const key = idOf(test);
    test.occurrence = (seen.get(key) ?? 0) + 1;
    seen.set(key, test.occurrence);
  }
}

/** Several checks' runs on one tree, read as one. */
export class Results {
  readonly tests: Test[];
  readonly faults: FileFailure[];
  /** Those in which a test was named. */
  readonly files: ReadonlySet<string>;
  readonly seconds: number;
  readonly #byId: Map<string, Test>;

  constructor(readonly runs: Run[]) {
    this.tests = runs.flatMap((run) => run.tests);
    this.faults = runs.flatMap((run) => run.faults);
    this.files = new Set(this.tests.map((test) => test.file));
    this.seconds = runs.reduce((sum, run) => sum + run.seconds, 0);
    this.#byId = new Map(this.tests.map((test) => [idOf(test), test]));
  }

  /** What became of a test of another run in this one. */
  statusOf(test: Test): TestStatus | 'gone' {
    return this.find(test)?.status ?? 'gone';
  }

  find(test: Test): Test | undefined {
    return this.#byId.get(idOf(test));
  }

  of(check: string): Run | undefined {
    return this.runs.find((run) => run.check === check);
  }

  in(files: Iterable<string>): Test[] {
    const wanted = new Set(files);
    return this.tests.filter((test) => wanted.has(test.file));
  }
}

export function idOf({ check, file, name, occurrence }: Test): string {
  return JSON.stringify([check, file, name.replace(LINE_NUMBER, ''), occurrence]);
}

export function namesFailure(run: Run): boolean {
  return run.faults.length > 0 || run.tests.some((test) => test.status === 'failed' || test.flaky === 'judge');
}

/** It failed, or left no report, and no test is named as the cause. */
export function brokeDown(run: Run): boolean {
  if (run.stage === 'build' || run.unread !== undefined || run.ending.kind !== 'exited') return true;
  return !succeeded(run.ending) && !namesFailure(run);
}

export function countsOf(tests: Test[]): Counts {
  const count = (status: TestStatus) => tests.filter((test) => test.status === status).length;
  return { passed: count('passed'), failed: count('failed'), skipped: count('skipped') };
}

/** The milliseconds that each file's tests took. */
export function costsByFile(tests: Test[]): Map<string, number> {
  const costs = new Map<string, number>();
  for (const { file, ms = 0 } of tests) costs.set(file, (costs.get(file) ?? 0) + ms);
  return costs;
}

/** As `known_failures` names it. */
export function labelOf({ file, name }: { file: string; name?: string }): string {
  return [file, name].filter(Boolean).join('::');
}

/** Keeps both ends: some runners put the cause first, and some last. */
function excerpt(message: string): string {
  const text = plain(message.slice(0, 50 * EXCERPT))
    .split('\n')
    .filter((line) => !NOISE.test(line.slice(0, 500)))
    .join('\n');
  return wellFormed(text.length > EXCERPT ? `${text.slice(0, EXCERPT / 2)}\n…\n${text.slice(-EXCERPT / 2)}` : text);
}

export function tail(output: string): string {
  const text = wellFormed(plain(output.slice(-EXCERPT)));
  return output.length > EXCERPT ? `…${text}` : text;
}

function plain(text: string): string {
  return stripVTControlCharacters(text).trim();
}

/** A cut can split a surrogate pair, and a test's name can hold half of one. Canonical JSON cannot. */
function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}
