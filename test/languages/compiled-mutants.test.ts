import { expect, test } from 'vitest';
import { mutantsOf } from '../../src/languages/mutants.ts';
import { readSyntax } from '../../src/languages/outline.ts';
import { applyMutant } from '../../src/languages/shared/mutation.ts';

/** Each has the same function, with a line that logs. Rust's also has a test. */
const SOURCES = {
  'src/a.rs':
    'fn f(a: u8) {\n  if a < 9 { go(a); }\n  println!("{}", a + 1);\n}\n#[cfg(test)]\nmod tests { fn g() -> u8 { 1 + 1 } }\n',
  'lib/a.rb': 'def f(a)\n  go(a) if a < 9\n  puts a + 1\n  go(a)\nend\n',
  'A.java': 'class A { void f(int a) {\n  if (a < 9) { go(a); }\n  System.out.println(a + 1);\n} }\n',
  'a.kt': 'fun f(a: Int) {\n  if (a < 9) { go(a) }\n  println(a + 1)\n}\n',
  'a.cpp': 'void f(int a) {\n  if (a < 9) { go(a); }\n  printf("%d", a + 1);\n}\n',
};

test.each(Object.entries(SOURCES))('%s has mutants that parse, and none in logs or tests', async (path, source) => {
  const mutants = await mutantsOf(path, source, new Set([1, 2, 3, 4, 5, 6]));
  expect(
    mutants.map(({ change }) => change.replace(/`0`|`1`/, (bit) => (bit === '`1`' ? '`true`' : '`false`'))),
  ).toEqual([
    '`<` became `<=`',
    'the condition became `false`',
    'the condition became `true`',
    '`9` became `10`',
    'the statement was dropped',
  ]);
  for (const mutant of mutants)
    expect(await readSyntax(path, applyMutant(source, mutant), (root) => root.hasError)).toBe(false);
});
