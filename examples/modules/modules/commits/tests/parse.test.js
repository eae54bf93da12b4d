import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from '../run.js';

test('reads a type, a scope and a subject', () => {
  const { changes } = parse({ messages: ['fix(cli): keep the exit code'] });
  assert.deepEqual(changes, [{ type: 'fix', scope: 'cli', subject: 'keep the exit code', breaking: false }]);
});

test('takes ! for a breaking change', () => {
  assert.equal(parse({ messages: ['feat!: drop the old flag'] }).changes[0].breaking, true);
});

test('skips a message in another style', () => {
  assert.deepEqual(parse({ messages: ['Tidy up'] }), { changes: [], skipped: ['Tidy up'] });
});
