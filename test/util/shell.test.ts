import { expect, test } from 'vitest';
import { commandsIn, partsOf, wordsOf } from '../../src/languages/shell.ts';
import { programsIn } from '../../src/util/shell.ts';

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

test('finds each command that a text could run', async () => {
  const cases = [
    ['sh -c "a && b \\\n c"', ['b', 'c']],
    ['node "my script.js" # and no more', ['node', 'my script.js']],
    ['concurrently "node a.js" "node b.js"', ['node', 'b.js']],
    [`node -e "require('./a.js')"`, ['./a.js']],
    ['RUN="./a.sh"; $RUN', ['./a.sh']],
    ['echo "$(./a.sh -x)" | tee log', ['./a.sh', '-x']],
    ['sh <<END\n./a.sh -x\nEND', ['./a.sh', '-x']],
    ["ifeq ($(OS),it's)\ntest: lint\n\t@./a.sh -x\nendif", ['@./a.sh', '-x']],
  ];
  for (const [text, command] of cases) expect(await commandsIn(text), text).toContainEqual(command);
  expect(await commandsIn('a -b&&c\nd # plain')).toEqual(await commandsIn('a -b&&c\nd'));
});

test('finds the names of programs in any text', () => {
  expect(programsIn('X=/opt/a sh -c "b|./c"')).toEqual(['X', '/opt/a', 'sh', 'b', './c']);
});
