import { expect, test } from 'vitest';
import { partsOf, wordsOf } from '../../src/languages/shell.ts';
import { commandsIn, programsIn } from '../../src/util/shell.ts';

test('a plain script reads the same with and without the grammar', async () => {
  for (const script of ['A=1 jest --ci=2 src/*.js&&tsc -p .', 'export A=b && npm run test:a -- @x/y']) {
    expect(await wordsOf(`${script} # not plain`)).toEqual(await wordsOf(script));
  }
});

test('splits only a chain whose parts stand alone', async () => {
  expect(await partsOf('xo "a && b" && jest $(ls && pwd) 2>&1')).toEqual(['xo "a && b"', 'jest $(ls && pwd) 2>&1']);
  for (const script of ['a | b && c', '(a && b)', 'a &\nb', 'if a && b; then c; fi', 'cd "x" && a']) {
    expect(await partsOf(script)).toEqual([script]);
  }
});

test('the loose reader looks inside quotes', () => {
  expect(commandsIn('sh -c "a && b \\\n c"')).toEqual([
    ['sh', '-c', 'a'],
    ['b', 'c'],
  ]);
  expect(programsIn('X=/opt/a sh -c "b|./c"')).toEqual(['X', '/opt/a', 'sh', 'b', './c']);
});
