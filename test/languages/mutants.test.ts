import { expect, test } from 'vitest';
import { mutantsOf } from '../../src/languages/mutants.ts';
import { readSyntax } from '../../src/languages/outline.ts';
import { applyMutant } from '../../src/languages/shared/mutation.ts';

const everyLine = (source) => new Set(source.split('\n').map((_, index) => index + 1));
const changesIn = async (path, source, lines = everyLine(source)) =>
  (await mutantsOf(path, source, lines)).map(({ line, change }) => `${line} ${change}`);

test('TypeScript: logic is mutated, and imports, types, logging, messages and equivalents are not', async () => {
  const source = `import { a } from 'a';
type Size = 1 | 2;
function f(n: 3, kind) {
  if (n > 9) console.log(n + 1);
  if (kind === 'big') throw new Error('over ' + (n - 1));
  total += n * 1;
  const most = n > max ? n : max;
}`;
  expect(await changesIn('a.ts', source)).toEqual([
    '5 `===` became `!==`',
    '5 the condition became `false`',
    '5 the condition became `true`',
    '5 a string became empty',
    '5 the statement was dropped',
    '6 `+=` became `-=`',
    '6 `1` became `2`',
    '6 the statement was dropped',
    '7 the condition became `false`',
    '7 the condition became `true`',
  ]);
  expect(await changesIn('a.ts', source, new Set([6]))).toHaveLength(3);
});

test('Python and Go', async () => {
  const python = `import os
def f(n: Literal[1], seen):
    """Adds 1."""
    logger.info(n + 1)
    if n not in seen:
        raise ValueError("no %d" % n)
    return n >= 18
if __name__ == "__main__":
    f(1)
`;
  expect(await changesIn('a.py', python)).toEqual([
    '5 `not in` became `in`',
    '5 the condition became `False`',
    '5 the condition became `True`',
    '6 the statement was dropped',
    '7 `>=` became `>`',
    '7 `18` became `19`',
    '7 the statement was dropped',
  ]);
  const go = `package a
type B [16]byte
func f(n int) error {
	log.Printf("%d", n+1)
	if n < 3 {
		return fmt.Errorf("%d", n-1)
	}
	count++
}
`;
  expect(await changesIn('a.go', go)).toEqual([
    '5 `<` became `<=`',
    '5 the condition became `false`',
    '5 the condition became `true`',
    '5 `3` became `4`',
    '8 the statement was dropped',
  ]);
});

const SHARED = ['<', '<=', '>', '>=', '==', '!=', '+', '-', '*', '/', '%', '&', '|', '<<'];
const BRACES = ['x = #', 'x += #', 'f(#)', 'x++', 'return #'];
const SCRIPT = {
  frame: (lines) => `function f() {\n${lines.join('\n')}\n}\n`,
  operators: [...SHARED, '&&', '||', '==='],
  atoms: ['true', '"é😀"'],
  statements: [...BRACES, 'if (#) f(); else x = #', 'x = # ? # : #', 'for (i = 0; #; i++) continue', 'throw #'],
};
const SHAPES = {
  'a.js': SCRIPT,
  'a.ts': { ...SCRIPT, operators: SCRIPT.operators.filter((operator) => !operator.startsWith('<')) },
  'a.py': {
    frame: (lines) => `def f():\n${lines.map((line) => `  ${line}\n`).join('')}`,
    operators: [...SHARED, ' and ', ' or ', ' is not ', ' in ', '//'],
    atoms: ['True', '"é😀"'],
    statements: ['x.y = #', 'x += #', 'f(#)', 'return #', 'if(#): f()', 'x = # if(#)else #', 'raise #'],
  },
  'a.go': {
    frame: (lines) => `package a\nfunc f() {\n${lines.join('\n')}\n}\n`,
    operators: [...SHARED, '&&', '||'].map((operator) => (operator === '<' ? '< ' : operator)),
    atoms: ['true', '"é😀"'],
    statements: [...BRACES, 'if x = #; # { f() }', 'for i = 0; #; i++ { break }', 'select { case c <- #: f() }'],
  },
};

test.each(Object.entries(SHAPES))('every mutant of a random %s differs and parses', async (path, shape) => {
  let seed = 14;
  const pick = (list) => {
    seed = (seed * 48271) % 2147483647;
    return list[seed % list.length];
  };
  const expression = (depth) =>
    pick([0, depth, depth]) === 0
      ? pick(['a', '0', '1', '42', 'g(b)', ...shape.atoms])
      : `(${expression(depth - 1)}${pick(shape.operators)}${pick(['', ' ', ' -'])}${expression(depth - 1)})`;
  const parses = (source) => readSyntax(path, source, (root) => !root.hasError);
  let count = 0;
  for (let round = 0; round < 40; round++) {
    const source = shape.frame([0, 1, 2].map(() => pick(shape.statements).replaceAll('#', () => expression(2))));
    if (!(await parses(source))) continue;
    for (const mutant of await mutantsOf(path, source, everyLine(source))) {
      const text = applyMutant(source, mutant);
      expect([text !== source, await parses(text)], text).toEqual([true, true]);
      count++;
    }
  }
  expect(count).toBeGreaterThan(300);
});
