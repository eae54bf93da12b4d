// JUnit XML has no standard, and its writers mark a failure with an element, a word or a count.
import type { TestStatus } from './report.ts';
import type { Element } from './xml.ts';

const FAILURE = /^(failure|error|failed|rerunFailure|rerunError)$/;
/** A failed try of a test that passed in the end. */
const FLAKE = /^flaky(Failure|Error)$/;
const PASSED = /^(pass|succe|ok$|run$|complete|executed$|flaky$|true$|0$)/i;
const SKIPPED = /^(skip|disabled|not.?(run|executed)|suppressed|ignored|pending|untested|todo|excluded|xfail)/i;
const FAILED = /^(fail|err|broken|crash|time|abort|interrupt|false$)/i;

export interface CaseOutcome {
  status: TestStatus;
  message?: string;
  retried?: true;
}

/** A word that is not known for a pass is none. */
export function outcomeOfCase(testcase: Element): CaseOutcome {
  const has = (tag: RegExp) => testcase.children.some((child) => tag.test(child.tag));
  const words = wordsOf(testcase);
  const retried = has(FLAKE) || words.includes('flaky') || undefined;
  const [failure] = failuresIn(testcase);
  if (failure) return { status: 'failed', message: failure };
  const isSkipped = has(/^skipped$/) || words.some((word) => SKIPPED.test(word));
  const odd = words.find((word) => (isSkipped ? FAILED.test(word) : !PASSED.test(word)));
  if (odd) return { status: 'failed', message: `The report gives its result as "${odd}".` };
  if (!retried && countedIn(testcase) > 0) return { status: 'failed', message: 'The report counts a failure in it.' };
  return isSkipped ? { status: 'skipped' } : { status: 'passed', retried };
}

/** What went wrong in a suite outside its cases, such as a teardown. */
export function faultsOfSuite(suite: Element): string[] {
  const own = failuresIn(suite);
  const [claimed, shown] = [claimedBy(suite), shownIn(suite)];
  return claimed > shown ? [...own, `The report counts ${claimed} failed, and names ${shown}.`] : own;
}

function failuresIn({ children }: Element): string[] {
  return children
    .filter(({ tag }) => FAILURE.test(tag))
    .map(({ tag, attributes, text }) => [attributes.message, text].filter(Boolean).join('\n') || `<${tag}>`);
}

function wordsOf({ attributes: { status, result, outcome, success } }: Element): string[] {
  return [status, result, outcome, success].flatMap((word) => word?.trim() || []);
}

/** Not their sum, since some writers count one failure under two names. */
function countedIn({ attributes: { failures, errors, failed } }: Element): number {
  return Math.max(...[failures, errors, failed].map((count) => Number(count) || 0));
}

function claimedBy(suite: Element): number {
  return Math.max(countedIn(suite), Number(wordsOf(suite).some((word) => FAILED.test(word))));
}

/** The failures that the element's children account for. Some writers count failed tries too. */
function shownIn({ children }: Element): number {
  const weigh = (child: Element) => {
    if (FAILURE.test(child.tag) || FLAKE.test(child.tag)) return 1;
    const isFailedCase = child.tag === 'testcase' && outcomeOfCase(child).status === 'failed';
    return Math.max(shownIn(child), /^testsuites?$/.test(child.tag) ? claimedBy(child) : Number(isFailedCase));
  };
  return children.reduce((sum, child) => sum + weigh(child), 0);
}
