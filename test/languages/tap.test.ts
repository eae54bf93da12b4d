import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Sources } from '../../src/languages/shared/sources.ts';
import { readTap } from '../../src/languages/shared/tap.ts';

const FILES = { 'test/a.js': '', 'test/b.js': '', 'test/c.bats': '@test "it\\"s on" {', 'parse.js': '' };
const read = (text) =>
  readTap(text, new Sources(Object.keys(FILES), (path) => FILES[path])).map(
    ({ file, name = '-', status }) => `${file}: ${name}: ${status}`,
  );

test("a harness's subtests are placed in their files, and its assertions are no tests", () => {
  const printed = `> npm's own words
TAP version 14
1..2
# Subtest: test/a.js
    ok 1 - should be equal
    # Subtest: outer
        ok 1 - should be equal
        # Subtest: inner \\# one
            not ok 1 - no
              ---
              source: |
                ok 9 - quoted
              ...
            1..1
        not ok 2 - inner \\# one # time=103.022ms
        1..2
    not ok 2 - outer # time=135.726ms
    ok 3 - later # SKIP
    1..3
not ok 1 - test/a.js # time=198.67ms
# Subtest: test/b.js
    1..0 # no tests found
not ok 2 - test/b.js # time=4053.498ms
`;
  expect(read(printed)).toEqual([
    'test/a.js: (top level): passed',
    'test/a.js: outer: failed',
    'test/a.js: outer > inner # one: failed',
    'test/a.js: later: skipped',
    'test/b.js: -: failed',
  ]);
});

test('plain streams follow each other, and one that ends early or bails out fails', () => {
  const printed = '1..2\r\nok 1 it"s on\r\nnot ok 2 parse.long # TODO\r\n1..3\nok 1 - one\nBail out! No database.\n';
  expect(read(printed)).toEqual([
    'test/c.bats: it"s on: passed',
    ': parse.long: skipped',
    ': one: passed',
    ': : failed',
    ': -: failed',
  ]);
  expect(() => read('All good.')).toThrow('no TAP');
});

test('a failure is never lost, whatever follows it', () => {
  const line = fc.constantFrom(
    'ok 2 a',
    '    ok 1',
    '1..1',
    '# a',
    '# tests 1',
    '  ---',
    '  ...',
    'TAP version 13',
    'ok 1 test/a.js',
  );
  const keepsFailure = fc.property(fc.array(line), (lines) =>
    read(['# first', 'not ok 1 - bad', ...lines].join('\n')).some((entry) => entry.endsWith(': failed')),
  );
  fc.assert(keepsFailure, { seed: 7, numRuns: 500 });
});

test("a failure's message starts with its cause", () => {
  const printed = '1..1\nnot ok 1 - timeout!\n  ---\n  expired: test/a.js\n  ...\n';
  expect(readTap(printed, new Sources([], () => ''))).toMatchObject([{ message: 'expired: test/a.js\n' }]);
});
