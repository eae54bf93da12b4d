import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { differences, endStateOf } from '../../src/cli/demo/end-state.ts';
import { Fleet } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';

const runDemo = (rig, ...args) => rig.start(['demo', ...args], { env: { TMPDIR: rig.base } }).done;

test("the demo refuses the parrot, lands the solver, and touches nothing of the user's", async () => {
  const rig = new Rig();
  const { code, stdout } = await runDemo(rig);
  expect(code).toBe(0);
  expect(stdout).toMatch(/scripted[\s\S]*refused, and main did not move[\s\S]*landed on main[\s\S]*Valid: commit/);
  expect(stdout.trimEnd().split('\n').slice(-2)).toEqual(['  assay init', '  assay do "fix the date parsing bug"']);
  expect(existsSync(rig.env.ASSAY_HOME)).toBe(false);
});

test('demo resume certifies that a killed wave ended as an undisturbed one', async () => {
  const { code, stdout } = await runDemo(new Rig(), 'resume', '--json');
  expect(code).toBe(0);
  const { certificate } = JSON.parse(stdout);
  expect(certificate.date).toMatch(/^\d{4}-\d\d-\d\d/);
  expect(certificate.resumed).toMatchObject({
    commitsWithValidReceipts: ['double', 'negate', 'square'],
    logIsValid: true,
    checkoutIsClean: true,
  });
});

test('its comparison notices a different end', async () => {
  const fleet = await Fleet.cheap();
  const project = await fleet.project();
  const before = await endStateOf(project);
  fleet.commit({ 'extra.txt': 'x' });
  await fleet.write({ 'dirty.txt': 'x' }).add({ t: ':' });
  expect(differences(before, await endStateOf(project))).toEqual([
    'tree',
    'tasks',
    'commitsWithValidReceipts',
    'checkoutIsClean',
  ]);
});
