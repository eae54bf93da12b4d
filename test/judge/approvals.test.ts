import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { judgeHere } from '../../src/judge/questions.ts';
import { policyAt } from '../../src/kernel/policy/policy.ts';
import { judgeStack } from '../../src/queue/stack.ts';
import { ROOT } from '../support/rig.ts';
import { jsTest, jsTests, NODE, openCourt, summary } from './support.ts';

const edited = (adds, ...more) => ({
  'package.json': '{"type": "module", "private": true}\n',
  'test/add.test.js': jsTests(adds, jsTest('adds zero', 'lib.add(0, 0)', 0), ...more),
});
const APPROVED = jsTest('adds', 'lib.add(2, 2)', 4);

test('an approval that the release stored holds for the same edit in any words, and for no other edit', async () => {
  // The release's own verdict on `edited(APPROVED)`, from its store.
  const verdict = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/format-1/needs-approval.json'), 'utf8'));
  const court = await openCourt(NODE);
  const submission = court.submission(edited(APPROVED), { proof: 'none' });
  // A new policy has the queue judge in full again. The target has also added to the very file.
  const added = jsTest('adds one', 'lib.add(0, 1)', 1);
  court.treeWith({
    'assay.toml': `# New.\n${NODE['assay.toml']}`,
    'test/add.test.js': NODE['test/add.test.js'] + added,
  });
  court.base = court.rig.git('rev-parse', 'HEAD');
  const project = await court.rig.project();
  const policy = await policyAt(project.repository, court.base);
  const land = async (adds, reasons) => {
    const admission = { submission, verdict, approved: reasons.map((reason) => ({ reason, by: 'a person' })) };
    const stack = { base: court.base, layers: [{ admission, tree: court.treeWith(edited(adds, added)) }] };
    return summary(await judgeStack(project, stack, policy, judgeHere(court.context)));
  };

  expect(await land(APPROVED, verdict.reasons)).toBe('admitted');
  expect(
    await land(
      APPROVED,
      verdict.reasons.map((reason) => ({ ...reason, message: 'Reworded.' })),
    ),
  ).toBe('admitted');
  expect(await land(APPROVED, verdict.reasons.slice(1))).toBe('needs-approval protected-path');
  // Its reason has the very words of the one that was approved.
  expect(await land(jsTest('adds', 'lib.add(0, 0)', 0), verdict.reasons)).toBe('needs-approval test-edited');
});
