import { holdsTests, type Item, itemAt, keyOf } from '../shared/item.ts';
import { partsOf } from '../shared/rewrite.ts';
import { ANY_TITLE, type Title } from '../shared/titles.ts';
import type { SyntaxNode } from '../syntax.ts';

const GROUP = /^[fx]?(describe|context|feature)$/;
const SHARED = /^shared_(examples(_for)?|context)$/;
const TEST = /^([fx]?(it|specify|example|scenario)|its|test|should)$/;
const HOOK = /^((before|after|around)(_\w+)?|setup|teardown|run|let!|subject!)$/;
/** These only declare tests, or say what the methods after them are. */
const HARMLESS = /^(it_behaves_like|it_should_behave_like|private|protected|public|attr_\w+)\b/;
/** All test files run in one process, where any of them can change the runner or the language. */
const PATCHES =
  /^\s*(class|module)\s+(::)?(Mini[tT]est|Test::Unit|RSpec|ActiveSupport|Object|BasicObject|Kernel|Comparable|Integer|String|Array|Hash)(::\w+)*\s*(;|$)|\b(RSpec\.configure|Matchers\.define|Minitest\.after_run|at_exit|exit!)|\b(Mini[tT]est|Test::Unit|RSpec|Object|Kernel)[\w:]*\.((class|module|instance)_eval|prepend|include|send|define_method|singleton_class)\b/m;
const REACH = 'changes the test runner, or a class of the language, for every test';

export const methodOf = (call: SyntaxNode) => (call.type === 'call' && call.childForFieldName('method')?.text) || '';
export const argumentsOf = (call: SyntaxNode | undefined) => partsOf(call?.childForFieldName('arguments'));

export function outlineRuby(block: SyntaxNode | null): Item[] {
  return partsOf(block).map((node) => {
    const item = itemOf(node);
    return PATCHES.test(item.items ? (node.text.split('\n')[0] ?? '') : node.text) ? { ...item, reach: REACH } : item;
  });
}

function itemOf(node: SyntaxNode): Item {
  const name = node.childForFieldName(node.type === 'assignment' ? 'left' : 'name')?.text ?? '';
  if (node.type === 'class') return groupOf(node, { title: [name], isOptional: !node.childForFieldName('superclass') });
  if (node.type === 'module') return groupOf(node, { binds: [name] });
  if (node.type === 'call') return callOf(node);
  const facts = { binds: name ? [name] : [], uses: usedIn(node) };
  if (node.type === 'method' && name.startsWith('test_')) return itemAt(node, 'test', { ...facts, title: [name] });
  if (/method$/.test(node.type))
    return itemAt(node, HOOK.test(name) ? 'effect' : 'definition', { ...facts, isHook: HOOK.test(name) });
  const isPlain = /^[A-Z]\w*$/.test(name) || node.type === 'heredoc_body' || HARMLESS.test(node.text);
  return itemAt(node, isPlain ? 'definition' : 'effect', facts);
}

function callOf(node: SyntaxNode): Item {
  const [method, [first, ...more], uses] = [methodOf(node), argumentsOf(node), usedIn(node)];
  const isOwn = /^(RSpec)?$/.test(node.childForFieldName('receiver')?.text ?? '');
  const hasBlock = node.childForFieldName('block') !== null;
  // Metadata may filter a test out.
  const isOptional = /^[fx](?!eature)/.test(method) || more.some(({ type }) => type !== 'string');
  if (isOwn && /^require(_relative)?$/.test(method))
    return itemAt(node, 'import', { binds: [first?.text ?? ''], origin: `file:${node.text}` });
  if (isOwn && hasBlock && GROUP.test(method)) return groupOf(node, { title: titleOf(first), isOptional });
  if (isOwn && hasBlock && SHARED.test(method)) return groupOf(node, { binds: [first?.text ?? ''], isOptional: true });
  if (isOwn && TEST.test(method)) {
    const title = /^(its|should)$/.test(method) ? ANY_TITLE : titleOf(first);
    const reported =
      method === 'test' ? title.map((part, index) => (index ? '' : 'test_') + part.replace(/\s+/g, '_')) : title;
    return itemAt(node, 'test', { title: reported, isOptional, uses });
  }
  if (isOwn && HOOK.test(method)) return itemAt(node, 'effect', { isHook: true, uses });
  if (isOwn && /^(let|subject)$/.test(method)) {
    const binds = [...(first ? [first.text.replace(/^:/, '')] : []), ...(method === 'subject' ? [method] : [])];
    return itemAt(node, 'definition', { binds, uses });
  }
  const loop = hasBlock && /^(each|times|upto|map)/.test(method) ? groupOf(node, { isOptional: true }) : undefined;
  return loop && holdsTests([loop]) ? loop : itemAt(node, HARMLESS.test(node.text) ? 'definition' : 'effect', { uses });
}

function groupOf(node: SyntaxNode, facts: Partial<Item>): Item {
  const body = (node.childForFieldName('block') ?? node).childForFieldName('body');
  const items = outlineRuby(body);
  // A module's own tests are reported under each class that includes it, if any does.
  const isMixedIn = ({ kind }: Item) => node.type === 'module' && kind === 'test';
  return itemAt(node, 'group', {
    ...facts,
    key: keyOf(node, { without: [body?.id] }),
    items: items.map((item) => (isMixedIn(item) ? { ...item, isOptional: true } : item)),
  });
}

function titleOf(node: SyntaxNode | undefined): Title {
  if (node && /^(constant|scope_resolution)$/.test(node.type)) return [node.text.replace(/^::/, '')];
  if (node?.type !== 'string' || node.text.includes('\\')) return ANY_TITLE;
  const title = [''];
  for (const part of partsOf(node)) title.push(...(part.type === 'string_content' ? [title.pop() + part.text] : ['']));
  return title;
}

/** A method and a variable are written alike, so these are the bare names that it does not assign. */
function usedIn(node: SyntaxNode): string[] {
  const isIn = (name: SyntaxNode, field: string) => name.parent?.childForFieldName(field)?.id === name.id;
  const names = node.descendantsOfType(['identifier', 'constant']);
  const own = new Set(
    names.filter((name) => isIn(name, 'left') || /parameter/.test(name.parent?.type ?? '')).map(({ text }) => text),
  );
  return names
    .filter((name) => !own.has(name.text) && !(isIn(name, 'method') && name.parent?.childForFieldName('receiver')))
    .map(({ text }) => (/^(is_expected|should(_not)?)$/.test(text) ? 'subject' : text));
}
