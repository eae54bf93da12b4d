import { expect, test } from 'vitest';
import { jsLib, NODE, openCourt, policy, RUNNERS, summary } from './support.ts';

test("a snapshot's entry may change only for a released test", async () => {
  const snapshots = (sum, zero = 0) => ({
    'test/__snapshots__/add.test.js.snap': `// Vitest Snapshot v1\n\nexports[\`add > sums 1\`] = \`${sum}\`;\n\nexports[\`add > zero 1\`] = \`${zero}\`;\n`,
  });
  const court = await openCourt({
    ...NODE,
    'assay.toml': policy(`${RUNNERS}/.bin/vitest --globals --maxWorkers=1 --no-cache`, 'vitest'),
    'test/add.test.js': `import { add } from '../lib.js';
describe('add', () => {
  it('sums', () => { expect(add(2, 3)).toMatchSnapshot(); });
  it('zero', () => { expect(add(0, 0)).toMatchSnapshot(); });
});\n`,
    ...snapshots(5),
  });
  const released = [{ check: 'test', file: 'test/add.test.js', name: 'add > sums', occurrence: 1 }];
  const terms = { proof: 'unchanged', exam: { released, visible: {}, hidden: {}, tests: [] } };
  const outcome = async (add, entries) => summary(await court.judge({ 'lib.js': jsLib('x', add), ...entries }, terms));
  expect(await outcome('a * b', snapshots(6))).toBe('admitted');
  expect(await outcome('a * b + 1', snapshots(7, 1))).toBe('needs-approval test-edited');
}, 240_000);
