import assert from 'node:assert/strict';
import { test } from 'node:test';
import { find } from '../run.ts';

test('finds a product however it is typed', () => {
  const name: string = ' Tea ';
  assert.deepEqual(find({ name }), { name: 'tea', cents: 450, grams: 100 });
});

test('suggests the nearest product', () => {
  assert.throws(() => find({ name: 'ketle' }), { code: 'EUNKNOWN', message: /Did you mean kettle/ });
});
