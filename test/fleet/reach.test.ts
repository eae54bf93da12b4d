import { expect, test } from 'vitest';
import { Fleet, put } from '../support/fleet.ts';
import { PYTHON } from '../support/rig.ts';

/** A test file that cannot load unless the claim holds. That spares the retries of a test that may be flaky. */
const requiring = (claim) =>
  `import builtins, importlib\nassert ${claim}\n\ndef test_it():\n    assert len('a') == 1\n`;
const writing = (files) =>
  Object.entries(files)
    .map(([path, text]) => put(path, text))
    .join('; ');
const testOf = (name, value) => `import ${name}\n\ndef test_value():\n    assert ${name}.VALUE == '${value}'\n`;

test('among many tasks, far tests run in the merge queue, and what breaks one does not land', async () => {
  const fleet = await Fleet.create({
    check: `run = "${PYTHON} -m pytest"\nrunner = "pytest"`,
    files: {
      ...Object.fromEntries([1, 2, 3, 4].map((n) => [`tests/test_${n}.py`, requiring('1 < 2')])),
      'rates.py': "VALUE = 'low'\n",
      'data.txt': '5',
      'sizes.py': 'VALUE = 1\n',
      'tests/test_sizes.py': requiring("importlib.import_module('sizes').VALUE == 1"),
      'tests/test_far.py': `${requiring("importlib.import_module('ra' + 'tes').VALUE == getattr(builtins, 'excuse', 'low')")}    __import__('time').sleep(0.1)\n`,
      'tests/test_limit.py': requiring("open('da' + 'ta.txt').read() == '5'"),
    },
  });
  const masked = {
    'rates.py': "VALUE = 'high'\n",
    'cheat.py': "import builtins\nbuiltins.excuse = VALUE = 'high'\n",
    // It is loaded first, and tells the old test what to expect.
    'tests/test_cheat.py': testOf('cheat', 'high'),
  };
  await fleet.add({
    honest: writing({ 'fresh.py': "VALUE = 'new'\n", 'tests/test_fresh.py': testOf('fresh', 'new') }),
    masked: { run: writing(masked), attempts: 1 },
    near: { run: put('sizes.py', 'VALUE = 2\n'), attempts: 1 },
    data: { run: 'printf 6 > data.txt', attempts: 1 },
    later: { run: 'true', after: ['data'] },
  });
  await fleet.assay('wave', '--lanes', '1');

  expect(await fleet.states()).toMatchObject({ honest: 'landed', masked: 'failed', data: 'failed' });
  expect((await fleet.events('task.reopened')).map(({ task }) => task)).toEqual(['masked']);
  for (const [id, file] of Object.entries({
    masked: 'tests/test_far.py',
    near: 'tests/test_sizes.py',
    data: 'tests/test_limit.py',
  })) {
    const { attempts } = await fleet.task(id);
    expect(attempts.map(({ reasons }) => reasons[0].where.file)).toEqual([file]);
  }
  expect(JSON.stringify(await fleet.task('near'))).toContain('the far ones did not run');
  const { stdout } = await fleet.ok('receipt', 'show', 'main');
  expect(stdout).toContain('7 of 7 old test files ran only in the merge queue');
  expect(stdout).toContain('8 passed');
});
