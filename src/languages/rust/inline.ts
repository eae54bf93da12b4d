import { type Stretch, stretchesOf } from '../shared/item.ts';

const DOCTEST = /^[ \t]*\/\/[/!] ?```.*\n(?:[ \t]*\/\/[/!](?! ?```).*\n)*[ \t]*\/\/[/!] ?```/gm;
const ITEM = /^[ \t]*((?:#\[.*\]\s*)*)(?:pub(?:\(\w+\))? )?(?:async )?(fn|mod) \w+/gm;
/** Comments, strings and characters are matched so that the braces in them are passed over. */
const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|\br(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'\\?.'|[{};]/g;

export function inlineTestsIn(text: string): Stretch[] {
  const isRun = (block: Stretch) =>
    /^.*```(rust|should_panic|compile_fail|edition\d+|[, ])*\n/.test(text.slice(...block));
  return [...stretchesOf(text, DOCTEST).filter(isRun), ...testItems(text)];
}

/** Each test function, and of a module for tests its head and its helpers. */
function testItems(text: string): Stretch[] {
  let moduleEnd = 0;
  return [...text.matchAll(ITEM)].flatMap(({ index, 0: head, 1: attributes = '', 2: kind }): Stretch[] => {
    const isMarked = /#\[(cfg\((all\()?test\b|([\w:]*::)?(test|rstest|test_case)\b)/.test(attributes);
    if (!isMarked && index >= moduleEnd) return [];
    const end = endOfItem(text, index + head.length);
    if (kind === 'mod') moduleEnd = Math.max(moduleEnd, end);
    return [[index, kind === 'mod' ? index + head.length : end]];
  });
}

function endOfItem(text: string, from: number): number {
  let depth = 0;
  for (const { index, 0: token } of text.slice(from).matchAll(TOKEN)) {
    if (token === '{') depth++;
    if (token === '}' ? --depth === 0 : token === ';' && depth === 0) return from + index + 1;
  }
  return text.length;
}
