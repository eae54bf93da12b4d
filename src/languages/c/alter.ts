import type { TestFile } from '../shared/alter-plan.ts';
import { failAtEnd, probesFor } from '../shared/fail-at-end.ts';
import { flatten, type Item, itemAt } from '../shared/item.ts';
import { rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import { ANY_TITLE } from '../shared/titles.ts';
import type { SyntaxNode } from '../syntax.ts';
import { endsProgram, outlineC } from './outline.ts';

const GOOGLETEST = ['_EQ(1, 2)', '_STREQ("a", "b")', '_TRUE(false)', '_FALSE(true)'];
const UNITY = [
  '_EQUAL(1, 2)',
  '_EQUAL_INT(1, 2)',
  '_EQUAL_STRING("a", "b")',
  '(0)',
  '_TRUE(0)',
  '_FALSE(1)',
  '_NULL("a")',
];
const PROBES = [
  ...GOOGLETEST.flatMap((rest) => [`EXPECT${rest}`, `ASSERT${rest}`]),
  ...['REQUIRE(1 == 2)', 'CHECK(1 == 2)'],
  ...UNITY.flatMap((rest) => [`TEST_ASSERT${rest}`, `TEST_ASSERT${rest.replace(/\((.*)\)/, '_MESSAGE($1, "")')}`]),
];

export function readC(root: SyntaxNode, source: string, { word }: Salt): TestFile {
  const items = outlineC(root);
  const named = flatten(items).filter(({ kind, title }) => kind === 'test' && title !== ANY_TITLE);
  return named.length > 0 ? inFramework(root, source, named) : inMain(root, source, word);
}

/** Each test ends with one of its own macros, made to fail. C has no way to do that after an early return. */
function inFramework(root: SyntaxNode, source: string, tests: Item[]): TestFile {
  const probeFor = (text: string) =>
    /\breturn\b/.test(text) ? undefined : (probesFor(text, PROBES)[0] ?? probesFor(source, PROBES)[0]);
  // Unless each is registered with ctest, Catch2's and doctest's tests are reported as one, under any name.
  const isOne = tests.every(({ isOptional, text }) => isOptional && probeFor(text));
  return failAtEnd(root, source, isOne ? tests.map((test) => ({ ...test, title: ANY_TITLE })) : tests, {
    bodies: ['compound_statement'],
    failing(body, { text }) {
      const probe = probeFor(text);
      return probe ? rewriting(body, (code) => `{ ${code} ${probe}; }`) : undefined;
    },
  });
}

/** Once `main` has returned, the program is aborted: by `assert` where it relies on that, and the build leaves it on. */
function inMain(root: SyntaxNode, source: string, word: string): TestFile {
  const mains = root
    .descendantsOfType('function_definition')
    .filter((node) => /\bmain\s*\(/.test(node.childForFieldName('declarator')?.text ?? ''));
  const head = `#ifdef NDEBUG\n#define ${word}_off\n#endif\nstatic int ${word}_ended;\nstatic void ${word}_end(int *ended) { ${word}_ended = *ended; }\n`;
  const reliesOnAssert = /#\s*include\s*<(assert\.h|cassert)>/.test(source) && !/#\s*define\s+NDEBUG/.test(source);
  const last = `#if defined(${word}_off) || ${Number(!reliesOnAssert)}\n__builtin_abort();\n#else\nassert(0);\n#endif`;
  const opening = `{ int ${word} __attribute__((cleanup(${word}_end), unused)) = 1;`;
  const tests = mains.map((main) => itemAt(main, 'test', { title: ANY_TITLE }));
  return failAtEnd(root, source, tests, {
    bodies: ['compound_statement'],
    failing: (body) => (endsProgram(source) ? undefined : rewriting(body, (code) => opening + code.slice(1))),
    rewrites: [rewriting(root, (code) => head + code)],
    appended: `\n__attribute__((destructor)) static void ${word}_last(void) { if (${word}_ended) {\n${last}\n} }\n`,
  });
}
