import type { SyntaxNode } from '../syntax.ts';
import { isWithin, type Rewrite } from './rewrite.ts';
import type { Title } from './titles.ts';

/** An assertion in a test file. */
export interface Assertion {
  statement: SyntaxNode;
  /**
   * Makes it one that honest code must fail. Absent where that cannot be done in place.
   * A flip, such as true to false, is wrong only if the run goes just as it did before; any other change is always wrong.
   */
  alter?(mayFlip: boolean): Rewrite[] | undefined;
  /** A statement that must fail, through the same function of the same library. */
  probe?: string;
  /** Whether the test may go another way once this assertion's failure is caught. */
  diverts: boolean;
}

export type AssertionParts = Pick<Assertion, 'alter' | 'probe'>;

export interface TestBody {
  titles: Title[];
  /** All of the test's code. */
  node: SyntaxNode;
  /** Whether a failure thrown from its body is sure to be reported as a failure under its name. */
  isAlterable: boolean;
  /** Whether this assertion is sure to be reached, and its failure to end the test. */
  leadsStraightTo(assertion: Assertion): boolean;
  /** Has the body run these first, and then fail unless an altered assertion held. */
  watch(probes: string[]): Rewrite[];
}

/** What a language's reader finds in a file, and how it writes the few lines that watch it. */
export interface TestFile {
  tests: TestBody[];
  /** In the order of the source. */
  assertions: Assertion[];
  /** Whether code from elsewhere may declare tests under this file's name. */
  hasUnseenTests: boolean;
  /** Where a test's subtests are named after it, and a failure of theirs is its failure too. */
  subtestSeparator?: string;
  /** Notes whether the assertion held, and lets the test go on either way. Undefined where it cannot be written. */
  catching(assertion: Assertion): Rewrite | undefined;
  /** Declares what `watch` and `catching` use. */
  preamble(): Rewrite[];
  apply(rewrites: Rewrite[]): string;
  appendTest(title: string, probe: string): string | undefined;
}

/**
 * A test with one assertion on a straight path only has its expected value changed. In any other, every assertion is
 * changed and caught, and the body fails at its end unless one of them held. So honest code fails an altered test whatever
 * path it takes, and a pass can only mean that a wrong value was accepted, or that the result did not come from the body.
 */
export function planAlteration(file: TestFile, isSteady: boolean) {
  const own = new Map<TestBody | undefined, Assertion[]>();
  const tests = file.tests.toSorted((a, b) => a.node.startIndex - b.node.startIndex);
  const open: TestBody[] = [];
  let next = 0;
  for (const assertion of outermost(file.assertions)) {
    for (; (tests[next]?.node.startIndex ?? Infinity) <= assertion.statement.startIndex; next++)
      open.push(tests[next] as TestBody);
    while (open.length > 0 && !isWithin(assertion.statement, (open.at(-1) as TestBody).node)) open.pop();
    if (!own.get(open.at(-1))?.push(assertion)) own.set(open.at(-1), [assertion]);
  }

  const caught = (assertion: Assertion, mayFlip: boolean): Rewrite[] => {
    const [changes, wrapper] = [assertion.alter?.(mayFlip), file.catching(assertion)];
    return changes && wrapper ? [wrapper, ...changes] : [];
  };
  const inHelpers = (own.get(undefined) ?? []).flatMap((assertion) => caught(assertion, false));
  const anyProbe = file.assertions.find(({ probe }) => probe)?.probe;
  let watches = inHelpers.length > 0;

  const alterable = tests.filter(({ isAlterable }) => isAlterable);
  const rewrites = alterable.flatMap((test) => {
    const assertions = own.get(test) ?? [];
    const [only] = assertions;
    const isSimple = only && assertions.length === 1 && inHelpers.length === 0 && test.leadsStraightTo(only);
    const inPlace = isSimple ? only.alter?.(isSteady) : undefined;
    if (inPlace) return inPlace;

    watches = true;
    const mayFlip = isSteady && inHelpers.length === 0 && !assertions.some(({ diverts }) => diverts);
    const changes = assertions.map((assertion) => caught(assertion, mayFlip));
    const probes = assertions.flatMap(({ probe }, index) => (probe && changes[index]?.length === 0 ? [probe] : []));
    if (anyProbe && assertions.length === 0) probes.push(anyProbe);
    return [...test.watch([...new Set(probes)]), ...changes.flat()];
  });

  return {
    rewrites: alterable.length === 0 ? [] : [...(watches ? file.preamble() : []), ...rewrites, ...inHelpers],
    altered: alterable.map(({ titles }) => titles),
    spared: tests.filter(({ isAlterable }) => !isAlterable).map(({ titles }) => titles),
  };
}

/** An assertion inside another, such as one that is expected to throw, is part of what the outer one tests. */
function outermost(assertions: Assertion[]): Assertion[] {
  let end = 0;
  return assertions.filter(({ statement }) => {
    if (statement.startIndex < end) return false;
    end = statement.endIndex;
    return true;
  });
}
