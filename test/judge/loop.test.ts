import { expect, test } from 'vitest';
import { runSteps } from '../../src/judge/loop.ts';
import { openChecker } from '../../src/judge/run/checker.ts';
import { approval, refusal } from '../../src/kernel/reason.ts';
import { NODE, openCourt, summary } from './support.ts';

test('a step reads what earlier ones returned and may lift an approval, and a refusal ends the list', async () => {
  const { base, context } = await openCourt(NODE);
  const checker = await openChecker(base, context);
  const steps = [
    () => ({ findings: { edits: { reasons: [approval('test-edited', 'Edited.')] } }, evidence: 'it still passes' }),
    ({ evidence }) => ({ findings: { edits: { reasons: [], note: evidence } } }),
    () => ({ findings: { extra: { reasons: [refusal('weak', 'Weak.')] } } }),
    () => ({ findings: { last: { reasons: [] } } }),
  ];
  const verdict = await runSteps(['edits', 'last'], steps, { checker, candidate: checker.tree });
  expect(summary(verdict)).toBe('refused weak');
  expect(verdict.evidence.steps).toEqual([
    { step: 'edits', status: 'passed', note: 'it still passes' },
    { step: 'last', status: 'skipped', note: 'an earlier step failed' },
    { step: 'extra', status: 'failed' },
  ]);
});

test("the judge's git is shown no checkout", async () => {
  const { context } = await openCourt(NODE);
  await expect(context.repository.git(['status'])).rejects.toThrow('must be run in a work tree');
});
