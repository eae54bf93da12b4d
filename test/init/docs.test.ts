import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { parsePolicy, policySchema } from '../../src/kernel/policy/policy.ts';
import { blocksIn, runInShell } from '../support/docs.ts';
import { scriptedModel } from '../support/model.ts';
import { Rig, ROOT } from '../support/rig.ts';

const PAGE = 'docs/policy.md';

/** Each key as `table.key`, with its default. */
function documentedKeys() {
  const keys = {};
  for (const section of readFileSync(join(ROOT, PAGE), 'utf8').split(/^## /m)) {
    const table = /^`\[+(\w+)/.exec(section)?.[1];
    if (!table && !section.startsWith('Top level')) continue;
    for (const [, key, value] of section.matchAll(/^\| `(\w+)` +\| (?:`(.*?)`)? *\|/gm)) {
      keys[table ? `${table}.${key}` : key] = value && JSON.parse(value);
    }
  }
  return keys;
}

function schemaKeys() {
  const entries = Object.entries(z.toJSONSchema(policySchema, { io: 'output' }).properties).flatMap(
    ([name, schema]) => {
      const { properties } = schema.items ?? (schema.additionalProperties || schema);
      return properties
        ? Object.entries(properties).map(([key, value]) => [`${name}.${key}`, value])
        : [[name, schema]];
    },
  );
  return Object.fromEntries(entries.map(([key, schema]) => [key, schema.default]));
}

test('the page has every key of assay.toml with its default, and no other', () => {
  expect(documentedKeys()).toStrictEqual(schemaKeys());
});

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
