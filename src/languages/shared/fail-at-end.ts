// The tripwire where an expected value cannot simply be changed, since its type is not known. Each test goes its usual
// way. As it ends, it makes assertions that must fail, and on the way values are compared with what they cannot equal.
import type { SyntaxNode } from '../syntax.ts';
import type { TestFile } from './alter-plan.ts';
import { type Item, testsIn } from './item.ts';
import { applyRewrites, type Rewrite } from './rewrite.ts';

interface Plan {
  /** The types of node that can be a test's body. It is the one that ends where the test does. */
  bodies: string[];
  /** Makes this test fail as it ends. Undefined where a failure there would not be reported as one. */
  failing(body: SyntaxNode, test: Item): Rewrite | Rewrite[] | undefined;
  /** All else that changes in the file, and what is added to it. */
  rewrites?: Rewrite[];
  appended?: string;
  appendTest?(title: string): string;
  hasUnseenTests?: boolean;
}

export function failAtEnd(root: SyntaxNode, source: string, items: Item[], plan: Plan): TestFile {
  const { rewrites = [], appended = '', hasUnseenTests = false } = plan;
  const bodies = new Map(root.descendantsOfType(plan.bodies).map((body) => [body.endIndex, body]));
  const tests = testsIn(items).map(({ titles, item }) => {
    const body = bodies.get(item.at[1]);
    const failing = body && !body.hasError ? [plan.failing(body, item) ?? []].flat() : [];
    const isAlterable = failing.length > 0;
    return { titles, node: body ?? root, isAlterable, leadsStraightTo: () => false, watch: () => failing };
  });
  return {
    tests,
    assertions: [],
    hasUnseenTests,
    catching: () => undefined,
    preamble: () => rewrites,
    apply: (all) => applyRewrites(source, all) + appended,
    appendTest: (title) => plan.appendTest?.(title),
  };
}

/** The statements of the table, each one that must fail, which call what this code calls. */
export function probesFor(code: string, table: string[]): string[] {
  const called = new Set(code.match(/\w+/g));
  return table.filter((probe) => called.has(/\w+/.exec(probe)?.[0] ?? ''));
}
