import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { blocksIn, runInShell } from '../support/docs.ts';
import { scriptedModel } from '../support/model.ts';
import { Rig } from '../support/rig.ts';

const PAGE = 'docs/policy.md';

test('its example is a valid policy', () => {
  expect(parsePolicy(Buffer.from(blocksIn(PAGE, 'toml')[0])).check).toMatchObject([{ runner: 'vitest' }]);
});

test('its commands work in a Python project with a src folder', async () => {
  const rig = Rig.repo({
    'pyproject.toml': '[project]\nname = "twice"\n',
    'src/twice/__init__.py': 'def twice(n):\n    return 2 * n\n',
    'tests/test_twice.py': 'from twice import twice\n\ndef test_twice():\n    assert twice(2) == 4\n',
  });
  Object.assign(rig.env, (await scriptedModel()).env(rig));
  const result = await runInShell(rig, blocksIn(PAGE, 'sh')[0]);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/test: 1 passed\nok +canary/) });
});
