import { type Item, itemAt, keyOf } from '../shared/item.ts';
import { namesCalledIn, namesUsedIn } from '../shared/names.ts';
import { partsOf } from '../shared/rewrite.ts';
import { ANY_TITLE } from '../shared/titles.ts';
import type { SyntaxNode } from '../syntax.ts';

const GOOGLETEST = /^(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)/;
const CATCH = /^(?:TEST_CASE\w*|SCENARIO)\s*\([\w\s,]*"([^"]*)"/;
/** In `main`: a statement that checks something, or that runs a test. */
const STEP = /^(\w*(assert|check|expect|require)\w*\s*\(|\w*test\w*\s*\()/i;
const ENDS = /\b(_?[eE]xit|quick_exit)\s*\((?!-?[1-9]|EXIT_FAILURE)|\b(atexit|signal|sigaction)\s*\(|\bconstructor\b/;

export const endsProgram = (code: string) => ENDS.test(code);

export function outlineC(root: SyntaxNode): Item[] {
  const run = new Set(root.text.match(/(?<=\bRUN_TEST\s*\(\s*)\w+/g));
  return itemsIn(partsOf(root), run);
}

/** `run` names the functions that Unity is told to run. */
function itemsIn(nodes: SyntaxNode[], run: Set<string>): Item[] {
  return nodes.flatMap((node, index): Item | Item[] => {
    // To the grammar, a macro with a title is a call, and its body a block that stands alone.
    if (node.type === 'compound_statement' && CATCH.test(nodes[index - 1]?.text ?? '')) return [];
    const [title, body] = [CATCH.exec(node.text)?.[1], nodes[index + 1]];
    const item =
      title !== undefined && body?.type === 'compound_statement' ? titledTest(node, body, title) : itemOf(node, run);
    return withReach(item);
  });
}

function withReach(item: Item): Item {
  return !item.items && endsProgram(item.text) ? { ...item, reach: 'may end the program before its tests do' } : item;
}

function titledTest(head: SyntaxNode, body: SyntaxNode, title: string): Item {
  const key = keyOf(head) + keyOf(body);
  const item = itemAt(body, 'test', { key, title: [title], isOptional: true, uses: namesUsedIn(body.text) });
  return {
    ...item,
    text: `${head.text} ${body.text}`,
    line: head.startPosition.row + 1,
    at: [head.startIndex, body.endIndex],
  };
}

function itemOf(node: SyntaxNode, run: Set<string>): Item {
  const { type, text } = node;
  const [name, body] = [nameOf(node), node.childForFieldName('body')];
  const group = (inside: SyntaxNode[], items = itemsIn(inside, run)) =>
    itemAt(node, 'group', {
      key: keyOf(node, { without: inside.map(({ id }) => id) }),
      items,
      isOptional: type.startsWith('preproc'),
    });
  if (type === 'preproc_include')
    return itemAt(node, 'import', { binds: [text.replace(/^#\s*include/, '').trim()], origin: `file:${text}` });
  if (/^preproc_(if|ifdef|else|elif)$/.test(type)) return group(partsOf(node).slice(type === 'preproc_else' ? 0 : 1));
  if (body && /^(namespace_definition|linkage_specification)$/.test(type)) return group(partsOf(body));
  if (body && name === 'main') return group(partsOf(body), partsOf(body).map(stepOf).map(withReach));
  const facts = { binds: name ? [name] : [], uses: namesUsedIn(node.text) };
  const googletest = GOOGLETEST.exec(text);
  if (googletest) return itemAt(node, 'test', { uses: facts.uses, title: [googletest.slice(1).join('.')] });
  if (body && run.has(name)) return itemAt(node, 'test', { ...facts, title: [name] });
  const isHook = /^(setUp|tearDown)$/.test(name);
  const isEffect = isHook || name === 'NDEBUG' || type === 'preproc_call' || type === 'ERROR';
  return itemAt(node, isEffect ? 'effect' : 'definition', {
    ...facts,
    isHook,
    calls: type === 'declaration' && text.includes('=') ? namesCalledIn(text) : [],
  });
}

/** Only the whole program is reported, under a name that the source does not give. */
function stepOf(node: SyntaxNode): Item {
  const facts = { uses: namesUsedIn(node.text) };
  if (node.type === 'declaration') return itemAt(node, 'definition', { ...facts, binds: [nameOf(node)] });
  return STEP.test(node.text)
    ? itemAt(node, 'test', { ...facts, title: ANY_TITLE, isOptional: true })
    : itemAt(node, 'effect', facts);
}

function nameOf(node: SyntaxNode): string {
  const inner = node.childForFieldName('declarator') ?? node.childForFieldName('name');
  return inner ? nameOf(inner) : /identifier$/.test(node.type) ? node.text : '';
}
