import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addFunction, Fleet, policy, put, script, source, testOf, WAIT } from '../support/fleet.ts';
import { ROOT } from '../support/rig.ts';
import { expectSound, press, region, see, withBrowser } from './browser.ts';
import { append, markup, oneNode, serve } from './support.ts';

const open = withBrowser();
const go = (page, name) => page.getByRole('link', { name }).first().click();

test('a person watches a wave land, and approves a task', async () => {
  const fleet = await Fleet.create();
  const server = await serve(fleet);
  const page = await open(server.link);
  await see(page, 'No tasks yet');
  expect(page.url()).not.toContain(server.token);

  const work = `seq 4000; echo '${markup('said')}'; ${WAIT}; ${addFunction('twice')}; echo x > '${markup('file')}.txt'; echo 'All pass.'`;
  await press(page, 'New task');
  await page.getByLabel('What should be done?').fill(script(work, markup('prompt')));
  await expectSound(page);
  await press(page, 'Add task');
  await page.getByRole('heading', { name: markup('prompt') }).waitFor();
  const edit = `${put('src/same.js', source('same', 'n + 1') + source('untested', 'n > 99'))}; ${put('test/same.test.js', testOf('same', 1, 2))}`;
  await fleet.ok('task', 'add', script(edit, 'Count from one'), '--id', 'count', '--after', 't1');

  await page.keyboard.press('1');
  await see(region(page, 'Queued'), 'Count from one');
  await see(page, '2 tasks will wait until you press');
  const wave = fleet.start(['wave']);
  await see(page, 'A wave is running queued tasks');
  await see(region(page, 'Lanes at work'), markup('said'));
  await fleet.release('t1');
  await see(region(page, 'Landed'), markup('prompt'));
  await see(page, 'Open the inbox');
  await wave.done;
  expect(await page.title()).toMatch(/^\(1\) /);
  await expectSound(page, { dark: true });

  await go(page, 'Open the inbox');
  await go(page, 'Count from one');
  await see(region(page, 'Attempt 1 needs your approval'), 'test-edited');
  await see(region(page, 'Attempt 1 needs your approval'), '+export const same = (n) => n + 1;');
  await see(page.locator('.added', { hasText: 'const untested' }), 'No test noticed when');
  await expectSound(page);
  const { home } = (await server.call('/api/projects')).body;
  const approve = (body) => server.call(`/api/projects/${home}/tasks/count/approve`, body);
  expect([(await approve({})).status, (await approve({ attempt: 2 })).status]).toEqual([400, 409]);
  await press(page, 'Approve and land');
  await region(page, 'Receipt').getByText('Valid', { exact: true }).waitFor();
  expect(fleet.landed()).toEqual([markup('prompt'), 'Count from one']);
  expect((await fleet.json('receipt', 'verify', 'main')).predicate.approvals).toMatchObject([
    { by: expect.stringContaining('Test') },
  ]);

  await page.keyboard.press('2');
  await go(page, /prompt/);
  await see(region(page, 'Diff'), `${markup('file')}.txt`);
  await see(region(page, 'Transcript'), markup('said'));
  await press(region(page, 'Attempt 1'), /more characters/);
  await see(region(page, 'Attempt 1'), 'All pass.');
  await see(region(page, 'Attempt 1'), '2 passed · 0 failed');
  await see(region(page, 'Steps of the verdict'), 'Checks');
  await see(region(page, 'Receipt'), "This commit's own files");
  await expectSound(page, { dark: true });

  await go(page, 'Incidents');
  await see(page, 'Test pollution');
  await see(page, 'The chain holds');
  await expectSound(page);
  await press(page, 'Evidence');
  await see(page.getByRole('dialog'), 'What Assay saw');
  expect(await page.getByRole('dialog').innerText()).not.toContain('"outcome"');
  expect(await page.getByRole('link', { name: 'count · attempt 1' }).getAttribute('href')).toMatch(/tasks\/count\/1$/);
  await page.keyboard.press('Escape');
  await go(page, /Log line/);
  await see(page, '"class": "test-pollution"');
  await expectSound(page, { dark: true });
}, 600_000);

test('a person signs in, and halts, resumes, cancels and retries, in each of their projects', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ held: WAIT });
  const other = (name) => fleet.folder(name, { 'assay.toml': policy({ check: 'run = "true"' }) });
  for (const folder of [other('second'), other('broken')]) {
    fleet.git('init', '-q', '-b', 'main', folder);
    await fleet.ok('-C', folder, 'init');
  }
  rmSync(join(fleet.base, 'broken/.git'), { recursive: true });
  const server = await serve(fleet, [], { cwd: fleet.env.HOME });
  const page = await open(server.url, { expectedErrors: /status of (401|404|409)/ });
  for (const token of ['wrong', server.link]) {
    await page.getByLabel('Token').fill(token);
    await press(page, 'Sign in');
    await see(page, token === 'wrong' ? 'not this server' : '3 projects');
  }
  await see(page, 'no longer the repository');
  await expectSound(page, { dark: true });

  const wave = fleet.start(['wave']);
  await go(page, /^repo$/);
  await go(page, 'Fleet');
  // A link that is pasted into the address bar signs in afresh, and the tab stays where it was.
  await page.goto(`${server.url}/#token=stale`);
  await see(page, 'not this server');
  await page.goto(server.link);
  await see(region(page, 'Lanes at work'), 'attempt 1');
  await fleet.waiting('held');
  wave.child.kill('SIGKILL');
  await see(region(page, 'Queued'), 'Its wave died');
  await go(page, 'Open the inbox');
  await see(region(page, 'Dead wave: A wave died'), 'held');
  await go(page, 'Fleet');

  await press(page, 'Halt');
  await page.getByLabel('Reason').fill(markup('reason'));
  await page.keyboard.press('Enter');
  await see(page, markup('reason'));
  expect((await fleet.json('status')).halt).toMatchObject({ scope: 'project', reason: markup('reason') });
  append(fleet, { type: 'agent.paused', agent: 'puppet', cause: 'outage', message: 'Down.', until: '2999-01-01' });
  await press(page, 'End the pause');
  await page.getByText('is paused').waitFor({ state: 'detached' });
  await press(page, 'Resume');
  await see(page, 'Not halted');
  await press(page, 'Halt');
  await page.getByLabel('Halt every project').check();
  await press(page, 'Halt now');
  await press(page, 'Resume all');
  await see(page, 'Not halted');
  const { events } = await fleet.json('-C', join(fleet.base, 'second'), 'log', 'show');
  expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['fleet.all-halted', 'fleet.all-resumed']));

  await press(page, 'New task');
  await page.getByLabel('What should be done?').fill('A twin');
  await page.getByText('Options').click();
  await page.getByLabel('Id', { exact: true }).fill('held');
  await press(page, 'Add task');
  await see(page, 'There is already a task "held"');
  await page.reload();
  await press(page, 'New task');
  expect(await page.getByLabel('What should be done?').inputValue()).toBe('A twin');
  await page.getByLabel('Agent', { exact: true }).fill('pupet');
  await press(page, 'Add task');
  await see(page, 'Did you mean');
  await page.keyboard.press('Escape');

  await go(page, /held/);
  await press(page, 'Cancel task');
  await press(page, 'Cancel it');
  await see(region(page, 'Timeline'), 'Cancelled');
  await press(page, 'Retry');
  await page.getByLabel('Note for the agent').fill('Keep the old API');
  await press(page, 'Queue it again');
  await see(region(page, 'What was asked'), 'Keep the old API');
  expect(await fleet.task('held')).toMatchObject({ state: 'queued', notes: ['Keep the old API'] });

  await go(page, 'second');
  await see(page, 'No tasks yet');
  for (const [view, command] of Object.entries({
    Atlas: 'assay module new',
    Lens: 'assay pipeline run',
    Incidents: 'assay wave',
  })) {
    await go(page, view);
    await see(page, command);
  }
}, 600_000);

test('a person walks the Atlas to its evidence, and finds a run in the Lens', async () => {
  const fleet = await Fleet.cheap();
  cpSync(join(ROOT, 'examples/modules'), fleet.dir, { recursive: true });
  await fleet.ok('module', 'build', 'bump');
  fleet.write({
    'modules/bump/run.py': `${fleet.read('modules/bump/run.py')}\nraise Exception("${markup('refusal')}")\n`,
    'modules/stray/module.toml': '',
  });
  await fleet.assay('module', 'build', 'bump');
  const server = await serve(fleet);
  const page = await open(server.link);
  await go(page, 'Atlas');
  const [graph, details] = [region(page, 'Wiring'), region(page, 'Details')];
  await see(details, '3 modules · 3 edges');
  await see(details, 'No node in wiring.toml names modules/stray');
  await expectSound(page);

  await graph.getByRole('button', { name: 'parse → next' }).press('Enter');
  await see(details, 'The kinds of change decide the version.');
  await press(details, /wiring.toml:\d+/);
  expect(await page.locator('.cited').innerText()).toMatch(/\[\[edge\]\]|from = /);
  await page.keyboard.press('Escape');
  await press(details, 'bump.next');
  await details.getByText(markup('refusal')).first().waitFor({ state: 'attached' });
  await expectSound(page, { dark: true });
  await press(details, 'modules/bump/interface.json');
  await see(page.getByRole('dialog'), '"operations"');
  await page.keyboard.press('Escape');
  await go(details, /Ledger entry/);
  await see(page, '"type": "module.judged"');
  await see(page, '"outcome": "admitted"');
  const { home } = (await server.call('/api/projects')).body;
  for (const path of ['heldout/bump/conformance.json', 'assay.toml', '../home/.gitconfig']) {
    expect((await server.call(`/api/projects/${home}/atlas/file?path=${path}`)).status).toBe(404);
  }
  fleet.write({ 'heldout/bump/conformance.json': '{' });
  const { nodes } = (await server.call(`/api/projects/${home}/atlas`)).body;
  expect(nodes.find(({ name }) => name === 'bump')).toMatchObject({
    refusalCount: 1,
    faults: [{ message: expect.stringContaining('Its held-out folder cannot be used') }],
  });

  await go(page, 'Lens');
  await see(page, 'No pipeline has run here');
  await server.call('/execute', { code: oneNode(`return "${markup('output')}"`) });
  await press(region(page, 'Nodes'), /try it/);
  await see(details, markup('output'));
  await expectSound(page);
  expect((await server.call(`/api/projects/${home}/runs?last=0`)).body).toEqual({ runs: [], hasEarlier: true });
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save as HTML')]);
  expect(readFileSync(await download.path(), 'utf8')).toMatch(/id="run">".*exe_/);
}, 600_000);

test('1,000 tasks are drawn a page at a time, and any can be found', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add(Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`job-${n}`, ':'])));
  const page = await open((await serve(fleet)).link);
  await go(page, '1,000 queued');
  await see(region(page, 'Queued'), 'See all');
  expect(await page.locator('.row').count()).toBe(8);
  await go(page, 'See all');
  await see(page, '1 to 50 of 1,000');
  await expectSound(page);
  await press(page, 'Older');
  await see(page, 'job-949');
  await page.getByLabel('Search tasks').fill('JOB-123');
  await see(page, 'job-123');
  expect(await page.locator('.row').count()).toBe(1);

  // One tab listens for all. The others still hear of a change once it is closed.
  const tabs = [page];
  while (tabs.length < 3) tabs.push(await page.context().newPage());
  for (const tab of tabs.slice(1)) await tab.goto(page.url().replace(/tasks.*/, 'tasks/job-1'));
  await tabs.pop().close();
  await fleet.ok('halt', '--reason', 'Lunch');
  for (const tab of tabs) await see(tab, 'Lunch');
});
