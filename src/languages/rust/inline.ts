import { type Stretch, stretchesOf } from '../shared/item.ts';
import { loadGrammar, type SyntaxNode } from '../syntax.ts';
import { isForTests, itemsIn, moduleBodyOf, type RustItem } from './items.ts';

const DOCTEST = /^[ \t]*\/\/[/!] ?```.*\n(?:[ \t]*\/\/[/!](?! ?```).*\n)*[ \t]*\/\/[/!] ?```/gm;
const IS_RUN = /^.*```(rust|should_panic|compile_fail|edition\d+|[, ])*\r?\n/;

export async function inlineTestsIn(text: string): Promise<Stretch[]> {
  return [...doctestsIn(text), ...(await loadGrammar('rust'))(text, (root) => testItems(root, false))];
}

function doctestsIn(text: string): Stretch[] {
  return stretchesOf(text, DOCTEST).filter((block) => IS_RUN.test(text.slice(...block)));
}

/** Each test function, and of a module for tests its head and all in it but imports. */
function testItems(block: SyntaxNode, isWithinTests: boolean): Stretch[] {
  return itemsIn(block).flatMap((item): Stretch[] => {
    const [body, counts] = [moduleBodyOf(item), isWithinTests || isForTests(item)];
    const own: Stretch[] = [[item.at[0], body?.startIndex ?? item.at[1]]];
    return [...(counts && item.node.type !== 'use_declaration' ? own : []), ...(body ? testItems(body, counts) : [])];
  });
}

/** New modules are declared too, or their tests would not be compiled. A doctest sees only the crate, wherever it stands. */
export async function withTestsOf(code: string, tests: string): Promise<string> {
  const parse = await loadGrammar('rust');
  const nameOf = ({ node }: RustItem) => (node.type === 'mod_item' ? node.childForFieldName('name')?.text : undefined);
  const topOf = (text: string) =>
    parse(text, (root) =>
      itemsIn(root).map((item) => ({
        at: item.at,
        isTest: isForTests(item),
        module: moduleBodyOf(item) ? undefined : nameOf(item),
      })),
    );
  const old = topOf(code);
  const isNewModule = (name?: string) => name && !old.some(({ module }) => module === name);
  const taken = topOf(tests).filter(({ isTest, module }) => isTest || isNewModule(module));
  const rest = old.reduceRight(
    (text, { at, isTest }) => (isTest ? text.slice(0, at[0]) + text.slice(at[1]) : text),
    code,
  );
  const doctests = doctestsIn(tests)
    .map((block) => tests.slice(...block))
    .filter((block) => !code.includes(block))
    .map((block, index) => `${block.replace(/^\s*\/\/!/gm, '///')}\n#[cfg(doctest)]\npub struct NewExample${index};`);
  return [rest, ...taken.map(({ at }) => tests.slice(...at)), ...doctests].join('\n');
}
