import assert from 'node:assert/strict';
import test from 'node:test';
import { total } from '../src/total.js';

test('adds up each price times its quantity', () => {
  const items = [
    { cents: 250, quantity: 2 },
    { cents: 100, quantity: 1 },
  ];
  assert.equal(total(items), 600);
});
