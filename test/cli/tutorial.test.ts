import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksIn, runInShell } from '../support/docs.ts';
import { put, source, testOf } from '../support/fleet.ts';
import { Rig, ROOT } from '../support/rig.ts';

const PAGE = 'docs/tutorial.md';
const adds = (name, body, expected) =>
  `${put(`src/${name}.js`, source(name, body))}; ${put(`test/${name}.test.js`, testOf(name, 100, expected))}`;
const SCRIPTED = `case $(cat) in
  *'Add a "test:watch"'*) sed -i 's/"test":/"test:watch": "node --test --watch", &/' package.json;;
  *'Add shipping('*) ${adds('shipping', '499', 499)};;
  *) ${adds('discount', 'n', 100)};;
esac`;

test("the tutorial's commands do what it says", async () => {
  // The first block installs Assay, which test/package covers.
  const [, setUp, ...blocks] = blocksIn(PAGE, 'sh');
  const rig = new Rig();
  cpSync(join(ROOT, 'examples/cart'), join(rig.dir, 'examples/cart'), { recursive: true });
  expect(await runInShell(rig, setUp)).toMatchObject({ code: 0, stdout: expect.stringContaining('Wrote assay.toml') });

  rig.dir = join(rig.base, 'cart');
  expect(blocksIn(PAGE, 'md')).toEqual([rig.read('TODO.md')]);
  const policy = rig.read('assay.toml').replace(/^agent = .*/m, 'agent = "scripted"');
  rig.write({ 'assay.toml': `${policy}\n[agents.scripted]\ncommand = ${JSON.stringify(['sh', '-c', SCRIPTED])}\n` });

  const expected = [
    [0, /test: 1 passed/],
    [0, /t1 landed/],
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
