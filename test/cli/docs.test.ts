import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { blocksIn, runInShell } from '../support/docs.ts';
import { addFunction, Fleet, put, source, testOf } from '../support/fleet.ts';

const SCRIPTED = `case $(cat) in
  *"date parsing"*) ${addFunction('parse')};;
  *"support ISO weeks"*) ${put('src/week.js', source('week', 'n * 7'))}; test -e test/week.test.js || { ${put('test/week.test.js', testOf('week', 1, 7))}; };;
  *) echo Weeks > WEEKS.md;;
esac; echo Done`;

const project = () =>
  Fleet.create({
    files: {
      'assay.toml': `agent = "mine"\n[[check]]\nname = "test"\nrun = "node --test"\nrunner = "node"\n[agents.mine]\ncommand = ${JSON.stringify(['sh', '-c', SCRIPTED])}\n`,
    },
  });

async function follow(fleet, page) {
  let output = '';
  for (const block of blocksIn(page, 'sh')) {
    const { code, stdout, stderr } = await runInShell(fleet, block);
    expect(code, `${block}\n${stdout}${stderr}`).toBe(0);
    output += stdout;
  }
  return output;
}

test('the commands of docs/tasks.md, then those of docs/receipts.md', async () => {
  const fleet = await project();
  fleet.folder('weeks', {
    'visible/test/week.test.js': testOf('week', 1, 7),
    'heldout/test/more.test.js': testOf('week', 2, 14),
  });
  await follow(fleet, 'docs/tasks.md');
  expect(await fleet.states()).toEqual({ t1: 'landed', weeks: 'landed', 'weeks-tests': 'landed' });
  expect(await follow(fleet, 'docs/receipts.md')).toContain('Signature Verified Successfully');
});

test('the commands and files of docs/fleet.md', async () => {
  const [backlog, watchdog] = blocksIn('docs/fleet.md', 'toml');
  const fleet = (await project()).write({ 'backlog.toml': backlog });
  await follow(fleet, 'docs/fleet.md');
  expect(fleet.landed()).toEqual(['support ISO weeks', 'document ISO weeks']);
  expect(parsePolicy(Buffer.from(watchdog)).watchdog.remote).toBe('origin');
});
