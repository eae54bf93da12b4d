import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from '../run.js';

test('finds a breaking change in the footer', () => {
  const { changes } = parse({ messages: ['Fix: round down\r\n\r\nBREAKING-CHANGE: totals differ'] });
  assert.deepEqual(changes, [{ type: 'fix', scope: null, subject: 'round down', breaking: true }]);
});

test('does not take a mention for a footer', () => {
  assert.equal(parse({ messages: ['docs: explain\n\nThis is no BREAKING CHANGE: at all'] }).changes[0].breaking, false);
});
