// With only `assay serve --work` running, a person settles each kind of item in the browser, and the work goes on.
// TESTS=full does so at a desktop's width too.
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { HALF_DONE, setsExam, writes } from '../exam/support.ts';
import { Fleet, put, script, testOf } from '../support/fleet.ts';
import { FULL } from '../support/full.ts';
import { DESKTOP, expectSound, PHONE, press, region, see, withBrowser } from './browser.ts';
import { append, markup, serve } from './support.ts';

const WIDTHS = [['phone', PHONE], ...(FULL ? [['desktop', DESKTOP]] : [])];
const open = withBrowser();
const item = (page, kind) => page.getByRole('region', { name: new RegExp(`^${kind}: `) });
const gone = (locator) => locator.waitFor({ state: 'detached' });
/** The brackets keep the script, which is in the brief too, from finding itself. */
const told = (word, then, otherwise) =>
  `if grep -q '[${word[0]}]${word.slice(1)}' /tmp/brief; then ${then}; else ${otherwise}; fi`;
const PLAN = `[[task]]\nid = "one"\nprompt = ${JSON.stringify(`${markup('step')}\nRUN: echo x > /outbox/question.txt`)}\n`;

test.each(WIDTHS)(
  'questions, approvals, failures, blocked landings, plans, a dead wave and a broken chain are settled on a %s',
  async (_, viewport) => {
    const fleet = await Fleet.cheap({ run: 'test ! -e broken', files: { 'note.txt': 'old\n' } });
    const edits = (n) => `echo new > note.txt; ${put('test/same.test.js', testOf('same', 1, n))}`;
    await fleet.add({
      asks: told('BLUE', 'touch blue', `echo '${markup('Which colour?')}' > /outbox/question.txt`),
      edits: told('SEVEN', edits(7), edits(2)),
      fails: { run: told('MENDED', 'touch mended', 'touch broken; seq 3000; echo All pass.'), attempts: 1 },
      dropped: ':',
      behind: { run: 'touch behind', after: ['dropped'] },
    });
    await fleet.ok('task', 'cancel', 'dropped');
    const policy = fleet.read('assay.toml');
    fleet.commit({ 'assay.toml': 'agent = ' }, 'Break the policy');
    const server = await serve(fleet, ['--work']);
    const page = await open(server.link, {
      viewport,
      expectedErrors: /status of (400|409)|ERR_(INCOMPLETE|CONNECTION)/,
    });

    await see(item(page, 'Dead wave'), 'assay.toml');
    fleet.commit({ 'assay.toml': policy }, 'Mend the policy');
    await press(page, 'Start it again');
    await see(page, 'This server runs queued tasks');
    await see(item(page, 'Question'), markup('Which colour?'));
    await see(item(page, 'Approval'), 'assert.equal(same(1), 2)');
    await see(item(page, 'Approval'), 'The checks pass with the old version.');
    await see(item(page, 'Failed'), 'Its one attempt was refused');
    await see(item(page, 'Cannot start'), 'It comes after task dropped, which was cancelled');
    await expect.poll(() => page.title(), { timeout: 90_000 }).toMatch(/^\(4\) /);
    await expectSound(page, { dark: viewport === PHONE });

    await page.getByLabel('Your answer').fill('BLUE');
    await item(page, 'Failed').getByRole('link').click();
    await see(region(page, 'Attempt 1'), 'more characters');
    const failure = await region(page, 'This task failed').getByText('check-failed').boundingBox();
    expect(failure.y).toBeLessThan(viewport.height);
    await page.goBack();
    expect(await page.getByLabel('Your answer').inputValue()).toBe('BLUE');
    await press(page, 'Answer');
    await gone(item(page, 'Question'));
    await press(page, 'Start without task dropped');
    await gone(item(page, 'Cannot start'));
    await press(item(page, 'Failed'), /^Retry/);
    await page.getByLabel('Note for the agent').fill('MENDED');
    await press(page, 'Queue it again');
    await press(page, 'Send back with a note');
    await page.getByLabel('What should change?').fill('SEVEN');
    await press(page, 'Send it back');
    await see(item(page, 'Approval'), 'The change of attempt 2');

    await item(page, 'Approval').getByRole('link').click();
    await see(region(page, 'Attempt 2 needs your approval'), 'assert.equal(same(1), 7)');
    await press(region(page, 'Timeline'), /Attempt 1/);
    await see(region(page, 'Diff'), 'assert.equal(same(1), 2)');
    expect(await page.getByRole('button', { name: /^Approve/ }).count()).toBe(0);
    await page.keyboard.press('0');
    fleet.write({ 'note.txt': 'mine\n' });
    await press(page, 'Approve and land');
    await see(item(page, 'Blocked landing'), 'Your uncommitted changes to note.txt are in the way');
    await press(page, 'Land it now');
    await see(page, 'It still cannot land');
    fleet.write({ 'note.txt': 'old\n' });
    await press(page, 'Land it now');
    await see(page, '4 landed');
    await see(page, 'Nothing needs you');
    expect(fleet.read('test/same.test.js')).toBe(testOf('same', 1, 7));

    await press(page, 'Plan a goal');
    await page.getByLabel('What is the goal?').fill(script(put('/outbox/plan.toml', PLAN), 'A big goal'));
    await press(page, 'Make a plan');
    await see(item(page, 'Plan'), markup('step'));
    await press(page, 'Edit the plan');
    await page.getByLabel('[[task]] table').fill('[[task]]\nprompt = ');
    await press(page, 'Save');
    await see(page, 'Line 2:');
    await page.getByLabel('[[task]] table').fill(PLAN.replace('"one"', '"edited"'));
    await press(page, 'Save');
    await see(item(page, 'Plan').locator('.planned'), 'edited');
    await gone(page.getByRole('dialog'));

    const database = new Libsql(join(fleet.dir, '.git/assay/log.db'));
    database.exec('PRAGMA busy_timeout = 60000; DROP TRIGGER log_keeps_lines');
    database.exec("UPDATE log SET line = replace(line, 'touch behind', 'touch other') WHERE seq < 10");
    database.close();
    // The Log checks at once. The inbox alone would take some seconds.
    await page.keyboard.press('6');
    await see(page, 'The chain is broken');
    await page.keyboard.press('0');
    await see(item(page, 'Broken chain'), 'line 6');
    await expectSound(page);
    await press(page, 'Restore the log');
    await press(page, 'Restore it');
    await gone(item(page, 'Broken chain'));
    await press(page, 'Accept 1 task');
    await see(item(page, 'Question'), 'edited');
    await gone(item(page, 'Plan'));
    expect((await fleet.json('log', 'verify')).valid).toBe(true);
    server.child.kill('SIGINT');
    expect((await server.done).code).toBe(0);
    await see(page, 'The server does not answer');
  },
  600_000,
);

test('a task whose agent was removed stops no other, and lands once it is edited', async () => {
  const fleet = await Fleet.cheap();
  const policy = fleet.read('assay.toml');
  fleet.commit({ 'assay.toml': `${policy}\n[agents.other]\ncommand = ["true"]\n` });
  await fleet.add({ lost: { run: 'touch lost', agent: 'other' }, fine: 'touch fine' });
  fleet.commit({ 'assay.toml': policy });
  const page = await open((await serve(fleet, ['--work'])).link, { viewport: PHONE });
  await see(item(page, 'Failed'), 'There is no agent "other"');
  await see(page, '1 landed');
  await press(page, 'Edit and retry');
  await page.getByLabel('Agent', { exact: true }).fill('');
  await press(page, 'Save and retry');
  await see(page, '2 landed');
  await see(page, 'Nothing needs you');
}, 600_000);

test.each(WIDTHS)(
  'a disputed test is settled on a %s, and the task shows its exam and costs, and is amended and reverted',
  async (_, viewport) => {
    const fleet = await Fleet.create();
    const files = { ...HALF_DONE, '/outbox/dispute.txt': 'Nobody gives 101.' };
    const run = `if [ $ASSAY_ROLE = examiner ]; then ${setsExam()}; else ${writes(files)}; fi`;
    await fleet.add({ sale: { run, exam: true, proof: 'red-green' } });
    const page = await open((await serve(fleet, ['--work'])).link, { viewport });
    for (const text of ['discount(500, 101)', 'Nobody gives 101.', 'The task says so.', '+export function discount'])
      await see(item(page, 'Disputed test'), text);
    await expectSound(page);
    await press(page, 'The test is wrong');
    await see(page, '1 landed');

    const spent = (usd, role) => ({
      type: 'task.spent',
      task: 'sale',
      role,
      usage: { usd, inputTokens: 1, outputTokens: 1 },
    });
    append(fleet, spent(1), spent(0.5, 'examiner'), spent(0.25, 'reviewer'));
    await page.setViewportSize(DESKTOP);
    await page.keyboard.press('2');
    await page.getByRole('link', { name: /sale/ }).click();
    await see(region(page, 'Exam').getByRole('listitem'), 'refuses more than 100');
    expect(await region(page, 'Cost').locator('dd').allInnerTexts()).toEqual(['$1.00', '$0.50', '$0.25', '$1.75']);
    await expectSound(page);

    await press(page, 'Revert');
    await press(page, 'Revert it');
    await see(page.getByRole('dialog'), 'sale-revert');
    await page.keyboard.press('Escape');
    await see(region(page, 'Timeline'), 'Reverted');
    expect(fleet.landed()).toEqual(['sale', 'Revert "sale"']);

    await page.getByRole('link', { name: 'Tasks' }).click();
    await page
      .getByRole('link', { name: /sale-revert/ })
      .first()
      .click();
    await press(page, 'Amend');
    await page.getByLabel('What should change?').fill(script('echo Why? > /outbox/question.txt', 'Once more'));
    await press(page, 'Add the follow-up');
    await see(page, 'Follows up sale-revert');
    await see(region(page, 'Attempt 1 asks a question'), 'Why?');
  },
  600_000,
);
