import { expect, test } from 'vitest';
import { DOUBLE, WRONG, workspaceOf } from '../modules/workspace.ts';
import { Rig } from '../support/rig.ts';
import { expectSound, press, region, see, withBrowser } from './browser.ts';
import { serve } from './support.ts';

const open = withBrowser();

test('the Atlas finds a workspace in a subfolder, lays out its cycles, shows strength, and follows a cached build', async () => {
  const files = workspaceOf({ last: {}, middle: {}, first: {} });
  const edges = ['first first', 'first middle', 'middle last'].map((ends) => ends.split(' '));
  files['wiring.toml'] += edges
    .map(([from, to]) => `[[edge]]\nfrom = "${from}.double"\nto = "${to}.double"\n`)
    .join('');
  const rig = Rig.repo(Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text])));
  await rig.ok('-C', 'app', 'module', 'build', 'first');
  await rig.ok('-C', 'app', 'module', 'strength', 'first');
  rig.write({ 'app/modules/first/run.js': WRONG });
  const page = await open((await serve(rig)).link);
  await page.getByRole('link', { name: 'Atlas' }).first().click();
  const [graph, details] = [region(page, 'Wiring'), region(page, 'Details')];
  const card = (name) => graph.getByRole('button', { name: new RegExp(`^${name}`) });
  await see(card('first'), 'strength 100%');
  await see(card('first'), 'unjudged');
  const tops = [];
  for (const name of ['first', 'middle', 'last']) tops.push((await card(name).boundingBox()).y);
  expect(tops[0] < tops[1] && tops[1] < tops[2]).toBe(true);

  rig.write({ 'app/modules/first/run.js': DOUBLE });
  expect((await rig.ok('-C', 'app', 'module', 'build', 'first')).stdout).toContain('1 cached');
  await see(card('first'), 'admitted');
  await card('first').press('Enter');
  await see(details, '2 of 2 mutants caught');
  await expectSound(page);
  await press(details, 'app/modules/first/interface.json');
  await see(page.getByRole('dialog'), '"operations"');
});
