// Java's and Kotlin's test classes, which differ only in the names that their grammars give.

import { type Item, itemAt, keyOf } from '../shared/item.ts';
import { namesCalledIn, namesUsedIn } from '../shared/names.ts';
import { partsOf } from '../shared/rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';

const TEST = /@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory|Property)\b/;
const HOOK = /@([\w.:]+[.:])?(Before\w*|After\w*|(Class)?Rule|RegisterExtension|Override)\b|\boverride\b/;
/** Reported once, under its own name, on every machine. */
const PLAIN = /^(\s|public|@(Test|Nested)\b|inner|internal|static|final)*$/;
const TYPE = /^(class|interface|enum|record|object)_declaration$|^companion_object$/;

export function outlineClasses(block: SyntaxNode | undefined): Item[] {
  return partsOf(block).map((node): Item => {
    const marks = partsOf(node).find(({ type }) => type === 'modifiers')?.text ?? '';
    const name = nameOf(node);
    const facts = { binds: name ? [name] : [], uses: namesUsedIn(node.text) };
    if (/^import/.test(node.type)) return importOf(node);
    if (TYPE.test(node.type)) return classOf(node, name, marks);
    if (name && (TEST.test(marks) || (/^test/.test(name) && /^public void \w+\(\)/.test(node.text))))
      return itemAt(node, 'test', { ...facts, title: [name], isOptional: !PLAIN.test(marks) });
    const isHook =
      HOOK.test(marks) || /^(setUp|tearDown)$/.test(name) || /initializer$|constructor|^block$/.test(node.type);
    const calls = /^(field|property)_/.test(node.type) ? namesCalledIn(node.text) : [];
    return itemAt(node, isHook || !name ? 'effect' : 'definition', { ...facts, isHook, calls });
  });
}

/** A file's own class is told by the file, so only a nested one is part of a test's name. */
function classOf(node: SyntaxNode, name: string, marks: string): Item {
  const body = partsOf(node).find(({ type }) => type.endsWith('_body'));
  const items = outlineClasses(body);
  const holds = items.some(({ kind }) => kind === 'test' || kind === 'group');
  if (!holds && node.parent?.parent)
    return itemAt(node, items.some(isRunner) ? 'effect' : 'definition', { binds: [name] });
  const title = node.parent?.parent ? [name] : undefined;
  const key = keyOf(node, { without: [body?.id] });
  return itemAt(node, 'group', {
    key,
    items,
    title,
    binds: [name],
    isOptional: !PLAIN.test(marks) || node.type !== 'class_declaration',
  });
}

/** Kotlin keeps the hooks of a whole class in its companion. */
const isRunner = ({ text }: Item) => /@(Before|After)(All|Class)\b/.test(text);

function nameOf(node: SyntaxNode): string {
  const named =
    node.childForFieldName('declarator') ?? partsOf(node).find(({ type }) => type === 'variable_declaration');
  return ((named ?? node).childForFieldName('name') ?? named?.firstNamedChild)?.text.replaceAll('`', '') ?? '';
}

function importOf(node: SyntaxNode): Item {
  const origin = node.text.replace(/^import\s+(static\s+)?|[\s;]+$/g, '');
  const name = /\w+$/.exec(origin)?.[0];
  // Nothing shows whether a whole package is used, so it is kept from looking like a name that may go.
  return itemAt(node, 'import', { origin: name ? origin : `*${origin}`, binds: [name ?? origin] });
}
