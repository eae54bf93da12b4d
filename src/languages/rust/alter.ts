import type { TestFile } from '../shared/alter-plan.ts';
import { failAtEnd, probesFor } from '../shared/fail-at-end.ts';
import { flatten } from '../shared/item.ts';
import { type Rewrite, rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { outlineRust } from './outline.ts';

const PROBES = ['assert!(false)', 'assert_eq!(1, 2)', 'assert_ne!(1, 1)'];
/** Other attributes may expect a failure, or report the test under other names. */
const ALTERABLE = /^(#\[(([\w:]*::)?test\b|allow|cfg|serial)[^#]*)+\b(async )?fn /;
/** The standard library's own types compare these, whatever the crate defines. */
const LITERAL = /^(Some|Ok|vec!|\d+(_?[iu]\w+)?\b|"([^"\\]|\\.)*"|[\s,()[\]&-])+$/;

export function readRust(root: SyntaxNode, source: string, { word }: Salt): TestFile {
  const items = outlineRust(root);
  const guard = guardFor(probesFor(source, PROBES), word);
  const tests = flatten(items).filter(({ kind }) => kind === 'test');
  const isInTest = ({ startIndex }: SyntaxNode) => tests.some(({ at }) => at[0] < startIndex && startIndex < at[1]);
  const macros = root.descendantsOfType('macro_invocation').filter(isInTest);
  return failAtEnd(root, source, items, {
    bodies: ['block'],
    failing: (body, { text }) =>
      ALTERABLE.test(text) && !/#\[.*should_panic/.test(text)
        ? rewriting(body, (code) => `{ ${guard}${code.slice(1)}`)
        : undefined,
    rewrites: macros.flatMap((macro) => comparedTwice(macro, word) ?? []),
    appendTest: (title) => `\n#[test]\nfn ${title}() { ${guard} }\n`,
  });
}

/** A value that is dropped when the test ends, by whichever way. The crate may have no `std` of its own. */
function guardFor(probes: string[], word: string): string {
  const tries = probes.map(
    (probe) => `if ${word}::panic::catch_unwind(|| ${probe}).is_ok() { ${word}::panic!("${word}?") }`,
  );
  const end = `if !${word}::thread::panicking() { ${tries.join(' ')} ${word}::panic!("${word}") }`;
  return [
    `#[allow(unused_extern_crates)] extern crate std as ${word}; struct End${word};`,
    `impl ${word}::ops::Drop for End${word} { fn drop(&mut self) { ${end} } } let _${word} = End${word};`,
  ].join(' ');
}

/** No honest value equals both the literal that is expected and another. */
function comparedTwice(macro: SyntaxNode, word: string): Rewrite | undefined {
  const list = macro.lastNamedChild;
  if (macro.firstNamedChild?.text !== 'assert_eq' || !list) return undefined;
  const marks = [list.firstChild, ...list.children.filter(({ type }) => type === ','), list.lastChild];
  const [start = 0, first = 0, second] = marks.map((mark) => (mark?.startIndex ?? 0) - list.startIndex);
  const [actual, expected] = [list.text.slice(start + 1, first), list.text.slice(first + 1, second)];
  if (second === undefined || !LITERAL.test(expected)) return undefined;
  // Small enough for any type of integer.
  const wrong = expected.replace(/"(?:[^"\\]|\\.)*"|\d+/, (old) =>
    /^"/.test(old) ? `"${word}"` : `${(+old % 60) + (+old < 60 ? 61 : 0)}`,
  );
  if (wrong === expected) return undefined;
  const [left, right] = [`${word}_l`, `${word}_r`];
  const held = `if *${left} == *${right} && *${left} == ${wrong} { panic!("${word}?") }`;
  const usual = `assert_eq!(*${left}, *${right}${list.text.slice(second, -1)})`;
  return rewriting(macro, `match (&(${actual}), &(${expected})) { (${left}, ${right}) => { ${held} ${usual} } }`);
}
