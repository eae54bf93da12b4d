// A test that is named after a value takes a new name when the code changes that value.
import type { Checker } from '../run/checker.ts';
import type { Results, Test } from '../run/results.ts';
import type { TestTree } from '../run/trees.ts';
import type { Loss } from './regressions.ts';

/** Gives each test that is gone a successor, where its name is not written in its file and a new one passes there. */
export async function withSuccessors(
  checker: Checker,
  tree: TestTree,
  losses: Loss[],
  { base, now }: { base: Results; now: Test[] },
): Promise<Loss[]> {
  if (losses.length === 0) return losses;
  const placeOf = ({ check, file }: Test) => `${check}\0${file}`;
  const newcomers = new Map<string, Test[]>();
  for (const test of now.filter((test) => test.status === 'passed' && !base.find(test)).reverse()) {
    if (!newcomers.get(placeOf(test))?.push(test)) newcomers.set(placeOf(test), [test]);
  }
  const texts = await checker.read(tree, [...new Set(losses.map(({ test }) => test.file))]);
  const isWritten = ({ file, name }: Test) => name.split(' > ').every((title) => texts.get(file)?.includes(title));
  return losses.map((loss) =>
    loss.status === 'gone' && !isWritten(loss.test)
      ? { ...loss, successor: newcomers.get(placeOf(loss.test))?.pop() }
      : loss,
  );
}
