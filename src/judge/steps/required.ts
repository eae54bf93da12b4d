// A task's own tests, visible or held out: every one of them must run and pass.

import { type Reason, refusal } from '../../kernel/reason.ts';
import { definedTests } from '../../languages/outline.ts';
import { nameFits, nameHolds } from '../../languages/shared/titles.ts';
import { isFixture } from '../../rules/test-paths.ts';
import type { Results, Test } from '../run/results.ts';
import { aboutFault, aboutTest } from './reasons.ts';

const NAMED_AS_TEST = /[._-](test|spec)\.\w+$|(^|\/)test[_-][^/]*$/;

export interface Requirement {
  /** Each of the files, with its text. */
  sources: Map<string, string>;
  results: Results;
  /** A run without these files' new tests. What it skips, or does not collect, is not held against this one. */
  without?: Results;
  /** The same files run on code that the candidate did not write. Asked only where a test seems to be missing. */
  onBase?(): Promise<Results>;
}

/** The tests of these files. Where a report names no files, those are the tests that are new. */
export function testsOf(files: Iterable<string>, results: Results, without?: Results): Test[] {
  const neverPlaces = without && (without.tests.length === 0 || without.files.has(''));
  return [...results.in(files), ...(neverPlaces ? results.in(['']).filter((test) => !without.find(test)) : [])];
}

/** `code` is that of a failure. One that did not run gets `test-not-run`, and a skip `test-skipped`. */
export async function requireAllPass(code: string, requirement: Requirement): Promise<Reason[]> {
  const { sources, results, without } = requirement;
  const tests = testsOf(sources.keys(), results, without);
  const isNew = (file: string) => file === '' && !without?.faults.some((fault) => fault.file === '');
  const failures = [
    ...results.faults.filter(({ file }) => sources.has(file) || isNew(file)).map((fault) => aboutFault(code, fault)),
    ...tests.filter((test) => test.status === 'failed').map((test) => aboutTest(code, test, 'fails')),
  ];
  if (failures.length > 0) return failures;
  const isPlaced = !tests.some(({ file }) => file === '');
  const notRun = isPlaced ? await Promise.all([...sources].map(([file, text]) => unrun(file, text, requirement))) : [];
  return [...notRun.flat(), ...(await skips(tests, requirement))];
}

async function skips(tests: Test[], { without, onBase }: Requirement): Promise<Reason[]> {
  const skipped = tests.filter((test) => test.status === 'skipped' && without?.statusOf(test) !== 'skipped');
  const base = skipped.length > 0 ? await onBase?.() : undefined;
  return skipped.map((test) =>
    base?.statusOf(test) === 'skipped'
      ? { ...aboutTest('test-skipped', test, 'is skipped, both on the base and here'), outcome: 'needs-approval' }
      : aboutTest('test-skipped', test, 'is skipped'),
  );
}

/** Code under test can end its process early, or take tests off the runner's list, and leave only passes behind. */
async function unrun(file: string, text: string, { results, onBase }: Requirement): Promise<Reason[]> {
  const about = (what: string, detail?: string) => [
    refusal('test-not-run', `${file} ${what}.`, { where: { file }, detail }),
  ];
  const has = (list: 'silent' | 'unfinished') => results.runs.some((run) => run[list].includes(file));
  const defined = isFixture(file) ? undefined : await definedTests(file, text);
  if (!results.files.has(file)) {
    const mustReport = defined?.any || (has('silent') && NAMED_AS_TEST.test(file));
    return mustReport ? about('reported no test', results.runs.find(({ unread }) => unread)?.output) : [];
  }
  if (has('unfinished') && !text.includes('process.exit')) return about('was ended before its tests were done');

  // Tests made in a loop are not named in advance, so one that the code declared itself could stand in for them all.
  const isOwn = ({ name }: Test) => defined?.titles.some((title) => nameHolds(title, name));
  const hasOnlyOthers = (run?: Results) => run?.files.has(file) && !run.in([file]).some(isOwn);
  if (defined?.any && hasOnlyOthers(results) && !hasOnlyOthers(await onBase?.())) {
    return about('reported none of the tests that it defines');
  }

  const missingFrom = (run: Results, among: string[][]) => {
    const names = run.in([file]).map(({ name }) => name);
    const exact = new Set(names);
    const fits = (titles: string[]) =>
      names.some((name) =>
        nameFits(
          titles.map((title) => [title]),
          name,
        ),
      );
    return among.filter((titles) => !exact.has(titles.join(' > ')) && !fits(titles));
  };
  const missing = missingFrom(results, defined?.named ?? []);
  const base = missing.length > 0 ? await onBase?.() : undefined;
  // What the runner passes over on the base too, its own settings leave out.
  const deselected = new Set(base?.files.has(file) ? missingFrom(base, missing) : []);
  const lost = missing.find((titles) => !deselected.has(titles));
  return lost ? about(`defines "${lost.join(' > ')}", which never ran`) : [];
}
