import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksIn, runInShell } from '../support/docs.ts';
import { put, source, testOf } from '../support/fleet.ts';
import { KEY, scriptedModel } from '../support/model.ts';
import { Rig, ROOT } from '../support/rig.ts';

const PAGE = 'docs/tutorial.md';
const paper = (exam) => put('/outbox/exam.json', JSON.stringify(exam));
const adds = (name, body, expected) => ({
  worker: put(`src/${name}.js`, source(name, body)),
  examiner: `${put(`test/${name}.test.js`, testOf(name, 100, expected))}; ${paper({ hidden: [`test/${name}.test.js`] })}`,
});
const WORK = {
  'test:watch': {
    worker: `sed -i 's/"test":/"test:watch": "node --test --watch", &/' package.json`,
    examiner: paper({ hidden: [], proof: 'unchanged' }),
  },
  'Add shipping(': adds('shipping', '499', 499),
  'Add discount(': adds('discount', 'n', 100),
};

/** An examiner solves the task too, and a reviewer does nothing. */
function commands(messages) {
  const told = JSON.stringify(messages.filter(({ role }) => role === 'user'));
  const [, { worker, examiner } = {}] = Object.entries(WORK).find(([words]) => told.includes(words)) ?? [];
  const script = `case $ASSAY_ROLE in worker) ${worker};; examiner) ${worker}; ${examiner};; esac`;
  return [`echo ${Buffer.from(script).toString('base64')} | base64 -d | sh`];
}

test("the tutorial's commands do what it says, with the real Claude Code and no edit", async () => {
  // The first block installs Assay, which test/package covers.
  const [, setUp, ...blocks] = blocksIn(PAGE, 'sh');
  const rig = new Rig();
  const model = await scriptedModel({ commands });
  Object.assign(rig.env, model.env(rig, { ANTHROPIC_API_KEY: KEY }));
  cpSync(join(ROOT, 'examples/cart'), join(rig.dir, 'examples/cart'), { recursive: true });
  expect(await runInShell(rig, setUp)).toMatchObject({ code: 0, stdout: expect.stringContaining('Wrote assay.toml') });

  rig.dir = join(rig.base, 'cart');
  expect(blocksIn(PAGE, 'md')).toEqual([rig.read('TODO.md')]);

  const expected = [
    [0, /test: 1 passed/],
    [0, /t1 landed.*independent examiner/s],
    [0, /src\/discount\.js/],
    [1, /t3/],
    [0, /## Landed.*`t2`.*## Waiting for you.*`t3`.*protected-path/s],
    [0, /\+.*"test:watch".*t3 landed/s],
  ];
  expect(blocks).toHaveLength(expected.length);
  for (const [index, [code, output]] of expected.entries()) {
    expect(await runInShell(rig, blocks[index])).toMatchObject({ code, stdout: expect.stringMatching(output) });
  }
  expect(rig.git('log', '--format=%(trailers:key=Assay-Task,valueonly)').match(/t\d/g)).toEqual(['t3', 't2', 't1']);
  expect(rig.git('status', '--porcelain')).toBe('');
});
