import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { digestIfRepeatable } from '../../src/pipeline/packages/repeatable.ts';
import { Rig } from '../support/rig.ts';
import { act, map, root, run, shell } from './support.ts';

test('--resume repeats no element when one record is mended, and reads what an earlier root has since written', async () => {
  const rig = Rig.repo({ total: 'stale' });
  const send = 'assert $0xX != "bad"\nopen("sent", "a").write($0xX)\nreturn $0xX';
  const source =
    root(
      '::CTX { $0xROWS: null }',
      map('SEND', '$0xROWS', send, { safety: 'l2' }),
      act('SAVE', 'open("total", "w").write("".join($0xSEND))', { safety: 'l2', type: '' }),
    ) + root(shell('READ', 'cat total', { safety: 'l1' }));
  const withRows = (rows, ...flags) =>
    run(rig, source, ['--set', `ROWS=${JSON.stringify(rows)}`, '--max-parallel', '1', ...flags]);
  expect((await withRows(['a', 'b', 'a', 'bad'])).value.READ.stdout).toBe('stale');
  const { value } = await withRows(['c', 'a', 'b', 'a', 'a'], '--resume');
  expect([rig.read('sent'), value.READ.stdout]).toEqual(['abaca', 'cabaa']);

  const name = readdirSync(rig.base, { recursive: true }).find((path) => /checkpoints\/pipeline-/.test(path));
  const kept = join(rig.base, name);
  const survives = async (days) => {
    const then = new Date(Date.now() - days * 86_400_000);
    utimesSync(kept, then, then);
    await rig.ok('gc');
    return existsSync(kept);
  };
  expect([await survives(29), await survives(31)]).toEqual([true, false]);
});

test("the cache takes no module of Node's for a package of its name, and reads every import of a package", () => {
  const { dir } = new Rig({
    'os/index.js': 'module.exports = {};',
    'host/index.js': 'module.exports = require("node:os").uptime();',
    'table.py': `from math import pi, tau\nimport re as r, json\nDATA = [${'1, '.repeat(300_000)}]`,
    'clock.py': 'if True:\n    import re as r, time',
  });
  const isRepeatable = (language, name) => digestIfRepeatable(language, [name], [dir]) !== undefined;
  expect(['os', 'host'].map((name) => isRepeatable('JS', name))).toEqual([false, false]);
  expect(['table', 'clock'].map((name) => isRepeatable('PYTHON', name))).toEqual([true, false]);
});
