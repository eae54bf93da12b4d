import type { Change } from '../kernel/git/trees.ts';
import type { Reason } from '../kernel/reason.ts';
import { ANY_TITLE, nameFits, type Title } from '../languages/shared/titles.ts';

/** The old tests that one edit bears on. */
export interface EditedTest {
  /** Absent where a helper, fixture or snapshot was edited, which any test may use. */
  file?: string;
  /** A test or a group of tests, outermost title first. Empty for the whole file. */
  titles: Title[];
}

export interface Move {
  from: string;
  to: string;
}

/** All that can be said of a change without running it. */
export interface ChangeReport {
  reasons: { scope: Reason[]; protectedPaths: Reason[]; testEdits: Reason[]; gates: Reason[] };
  /** What would have needed approval, had `mayEdit` not given it in advance. */
  waived: Reason[];
  /** From the tree that the agent started with. */
  changes: Change[];
  /** Files moved with their content unchanged. A test file that stops being one has not moved: it is deleted. */
  moved: Move[];
  /** What the agent did under the test paths. Moves and held-out paths are left out. */
  testFiles: { added: string[]; changed: string[]; deleted: string[] };
  editedTests: EditedTest[];
  /** New files that define tests, which some check must therefore run. */
  newTestFiles: string[];
  documentationOnly: boolean;
}

/** Whether the change was seen to edit this test, or something that it may use. `name` is the runner's full name. */
export function openlyEdits({ editedTests }: ChangeReport, test: { file: string; name: string }): boolean {
  return editedTests.some(
    ({ file, titles }) => (file === undefined || file === test.file) && isUnder(titles, test.name),
  );
}

/** Whether a runner's name may be that of the test with these titles, or of one that it holds. */
export function isUnder(titles: Title[], name: string): boolean {
  return nameFits(titles, name) || [' > ', '/'].some((joint) => nameFits([...titles, [joint], ANY_TITLE], name));
}
