import { holdsTests, type Item, itemAt, keyOf, MOCKS, statementsIn } from '../shared/item.ts';
import type { SyntaxNode } from '../syntax.ts';
import { argumentsOf, chainOf, type Declaration, declarationIn, FUNCTIONS, runsSuite } from './calls.ts';

const TYPES = ['interface_declaration', 'type_alias_declaration', 'ambient_declaration', 'function_signature'];
const NAMED = ['function_declaration', 'generator_function_declaration', 'class_declaration', 'enum_declaration'];
const BLOCKS = ['for_statement', 'for_in_statement', 'if_statement', 'statement_block'];
const WRITES = ['assignment_expression', 'augmented_assignment_expression', 'update_expression'];
const NAMES = ['identifier', 'shorthand_property_identifier'];
const LIBRARY = /^(assert|strict|expect|chai|should|test|it|describe)$/;
const MUTATING = /^(push|pop|shift|unshift|splice|fill|sort|reverse|clear|delete|set|add)$/;
const MEDDLING =
  /^(mock\w*|doMock|unmock|spyOn|stub\w*|replace(Property|Getter)|useFakeTimers|definePropert(y|ies)|setPrototypeOf|exit|eval|Function|use|extend|register|retryTimes|setConfig)$/;

export function outlineJavaScript(block: SyntaxNode): Item[] {
  return statementsIn(block).flatMap(itemsOf);
}

function itemsOf(statement: SyntaxNode): Item[] {
  const node =
    statement.type === 'export_statement' ? (statement.childForFieldName('declaration') ?? statement) : statement;
  if (node.type === 'import_statement') return importsOf(node);
  if (node.type === 'lexical_declaration' || node.type === 'variable_declaration') {
    return node.namedChildren
      .filter(({ type }) => type === 'variable_declarator')
      .flatMap((each) => variableOf(each, statement));
  }
  if (TYPES.includes(node.type)) return [itemAt(statement, 'definition')];
  if (NAMED.includes(node.type)) return [definitionOf(statement, [node.childForFieldName('name')?.text ?? ''])];
  if (node.type === 'export_statement' && node.namedChildren.some(({ type }) => type === 'export_clause'))
    return exportsOf(node);
  const first = node.type === 'expression_statement' ? node.firstNamedChild : null;
  const expression = first?.type === 'await_expression' ? first.firstNamedChild : first;
  if (expression?.type === 'string' || runsSuite(expression)) return [itemAt(node, 'definition')];
  if (expression?.type === 'assignment_expression') {
    const exported = commonExportsOf(expression);
    if (exported) return exported;
  }
  const declaration = declarationIn(expression);
  if (declaration) return [declared(node, declaration)];
  // In a test of types, or one that is a plain script, each assertion stands alone.
  if (/^(expect|assert)(Type|Error|Assignable|NotAssignable|TypeOf|Deprecated)?$/.test(chainOf(expression)[0] ?? ''))
    return [definitionOf(node, [])];
  return [loopOf(node, expression) ?? itemAt(node, 'effect', factsOf(node))];
}

function declared(node: SyntaxNode, declaration: Declaration): Item {
  const { kind, chain, title, callback } = declaration;
  if (kind === 'hook') return itemAt(node, 'effect', { ...factsOf(node), isHook: true });
  const isOptional =
    !callback || chain.some((name) => /^(x\w+|skip\w*|todo|runIf|each|for|(it|test)[A-Z]\w*)$/.test(name));
  const body = callback?.childForFieldName('body');
  if (kind === 'group' && body?.type === 'statement_block') return { ...groupOf(node, body), title, isOptional };
  return itemAt(node, 'test', { ...factsOf(node), title, isOptional: isOptional || kind === 'group' });
}

function groupOf(node: SyntaxNode, body: SyntaxNode): Item {
  const items = body.type === 'statement_block' ? outlineJavaScript(body) : itemsOf(body);
  const text = node.text.slice(0, body.startIndex - node.startIndex + 1);
  const outside = (each: SyntaxNode) => each.startIndex < body.startIndex || each.endIndex > body.endIndex;
  const uses = node.descendantsOfType(NAMES, node.startPosition, body.startPosition).filter(outside);
  const key = keyOf(node, { without: [body.id] });
  return itemAt(node, 'group', { key, text, items, uses: uses.map(({ text }) => text), reach: reachOf(node, outside) });
}

/** A loop or a condition that declares tests. */
function loopOf(node: SyntaxNode, expression: SyntaxNode | null): Item | undefined {
  const isForEach = expression?.childForFieldName('function')?.childForFieldName('property')?.text === 'forEach';
  const holder = isForEach && expression ? argumentsOf(expression)[0] : BLOCKS.includes(node.type) ? node : undefined;
  const body = holder?.childForFieldName('body') ?? holder?.childForFieldName('consequence');
  if (node.type === 'statement_block') return holdsTests(outlineJavaScript(node)) ? groupOf(node, node) : undefined;
  if (!body) return undefined;
  const declaration = declarationIn(body);
  if (declaration) return { ...declared(node, declaration), isOptional: true };
  const group = groupOf(node, body);
  return holdsTests(group.items ?? []) ? { ...group, isOptional: true } : undefined;
}

function importsOf(node: SyntaxNode): Item[] {
  const source = node.childForFieldName('source')?.text.slice(1, -1);
  const clause = node.namedChildren.find(({ type }) => type === 'import_clause');
  if (!clause) return [itemAt(node, 'effect')];
  return clause.namedChildren.flatMap((part) => {
    if (part.type === 'identifier') return [binding(node, part.text, source, 'default')];
    if (part.type === 'namespace_import') return [binding(node, part.lastNamedChild?.text, source, '*')];
    return part.descendantsOfType('import_specifier').map((each) => {
      const name = each.childForFieldName('name')?.text;
      return binding(
        node.text.includes('\n') ? each : node,
        each.childForFieldName('alias')?.text ?? name,
        source,
        name,
      );
    });
  });
}

function binding(node: SyntaxNode, name = '', source = '', member = ''): Item {
  const origin = `${source.replace(/^node:/, '')} ${member}`;
  return itemAt(node, 'import', { key: `${name} ${origin}`, binds: [name], origin, reach: disguised([name]) });
}

function variableOf(declarator: SyntaxNode, statement: SyntaxNode): Item[] {
  const [pattern, value] = [declarator.childForFieldName('name'), declarator.childForFieldName('value')];
  const [, source, member = ''] =
    /^(?:require|await import)\(\s*['"]([^'"]*)['"]\s*\)((?:\.\w+)*)$/.exec(value?.text ?? '') ?? [];
  if (source !== undefined && pattern?.type === 'identifier') return [binding(statement, pattern.text, source, member)];
  if (source !== undefined && pattern?.type === 'object_pattern' && /^\{[\w\s$,:]*\}$/.test(pattern.text)) {
    return pattern.namedChildren.map((part) => {
      const [key, name] = [part.childForFieldName('key') ?? part, part.childForFieldName('value') ?? part];
      return binding(statement, name.text, source, `${member}.${key.text}`);
    });
  }
  return [definitionOf(declarator, pattern ? namesBoundBy(pattern) : [])];
}

/** Each name that a helper exports stands alone, so that the list can grow. */
function exportsOf(node: SyntaxNode): Item[] {
  const source = node.childForFieldName('source')?.text ?? '';
  return node.descendantsOfType('export_specifier').map((each) => {
    const name = each.childForFieldName('alias') ?? each.childForFieldName('name');
    return itemAt(node, 'definition', { key: source + keyOf(each), binds: [`.${name?.text}`] });
  });
}

function commonExportsOf(assignment: SyntaxNode): Item[] | undefined {
  const [left, right] = [assignment.childForFieldName('left')?.text ?? '', assignment.childForFieldName('right')];
  const [, name] = /^(?:module\.)?exports(\.\w+)$/.exec(left) ?? [];
  if (name && right) return [definitionOf(right, [name])];
  if (left !== 'module.exports' || right?.type !== 'object') return undefined;
  return statementsIn(right).map((part) => {
    const key = part.childForFieldName('key') ?? part.childForFieldName('name') ?? part;
    return /^\w+$/.test(key.text) ? definitionOf(part, [`.${key.text}`]) : itemAt(part, 'effect');
  });
}

function definitionOf(node: SyntaxNode, binds: string[]): Item {
  const facts = factsOf(node);
  const kind = atLoad(node).some(meddles) ? 'effect' : 'definition';
  const item = itemAt(node, kind, { ...facts, binds, reach: facts.reach ?? disguised(binds) });
  // A function that declares tests can take more of them, as a group can.
  const body = /\b(it|test)[.(]/.test(item.text) && node.descendantsOfType(FUNCTIONS)[0]?.childForFieldName('body');
  const group = body && kind === 'definition' ? groupOf(node, body) : undefined;
  return group && holdsTests(group.items ?? [])
    ? { ...item, key: group.key, text: group.text, items: group.items }
    : item;
}

function factsOf(node: SyntaxNode): Partial<Item> {
  const own = new Set(declaredWithin(node));
  const uses = new Set(node.descendantsOfType(NAMES).map(({ text }) => text));
  const calls = atLoad(node).flatMap(
    (each) => chainOf(each.childForFieldName('function') ?? each.childForFieldName('constructor'))[0] ?? [],
  );
  return { uses: [...uses].filter((name) => !own.has(name)), calls, reach: reachOf(node) };
}

function declaredWithin(node: SyntaxNode): string[] {
  return node
    .descendantsOfType([
      'variable_declarator',
      'formal_parameters',
      'arrow_function',
      'catch_clause',
      'for_in_statement',
      ...NAMED,
    ])
    .flatMap((each) => {
      const field = ['name', 'parameter', 'left'].map((name) => each.childForFieldName(name)).find(Boolean);
      const pattern = each.type === 'formal_parameters' ? each : field;
      return pattern ? namesBoundBy(pattern) : [];
    });
}

function namesBoundBy(pattern: SyntaxNode): string[] {
  return pattern
    .descendantsOfType(['identifier', 'type_identifier', 'shorthand_property_identifier_pattern'])
    .filter((name) => name.parent?.childForFieldName('right')?.id !== name.id)
    .map(({ text }) => text);
}

/** The calls and writes that happen as soon as the statement is reached. */
function atLoad(node: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  let deferredUntil = 0;
  for (const each of node.descendantsOfType([...FUNCTIONS, ...WRITES, 'call_expression', 'new_expression', 'delete'])) {
    if (each.startIndex < deferredUntil) continue;
    const isCalledNow = each.parent?.type === 'parenthesized_expression';
    if (!FUNCTIONS.includes(each.type)) found.push(each);
    else if (!isCalledNow) deferredUntil = each.endIndex;
  }
  return found;
}

function meddles(node: SyntaxNode): boolean {
  if (node.type === 'delete' || WRITES.includes(node.type)) return true;
  const chain = chainOf(node.childForFieldName('function') ?? node.childForFieldName('constructor'));
  if (chain.join('.') === 'Object.assign') return argumentsOf(node)[0]?.type !== 'object';
  if (chain.length === 2 && MUTATING.test(chain[1] ?? '')) return true;
  if (chain[0] === 'Reflect' || declarationIn(node)?.kind === 'hook') return true;
  return chain.some(
    (name, index) => MEDDLING.test(name) && (index > 0 || !name.startsWith('mock')) && chain[index + 1] !== 'fn',
  );
}

function reachOf(node: SyntaxNode, counts: (each: SyntaxNode) => boolean = () => true): string | undefined {
  for (const each of node.descendantsOfType([...WRITES, 'call_expression']).filter(counts)) {
    const [root = '', ...rest] = chainOf(each.childForFieldName('function') ?? each.childForFieldName('left'));
    if (each.type !== 'call_expression') {
      const target = /^global(This)?$/.test(root) ? (rest[0] ?? '') : rest.length > 0 ? root : '';
      if (LIBRARY.test(target) && !/^(test|it)$/.test(root)) return `replaces part of ${target}`;
    } else if (/^(method|spyOn|stub|replace|definePropert\w+|assign|set)$/.test(rest.at(-1) ?? '')) {
      const target = argumentsOf(each)[0]?.text ?? '';
      if (/^(assert|expect|chai)$/.test(target)) return `replaces part of ${target}`;
    } else if (isExclusive(each)) return 'keeps the other tests from running';
    else if (/^(vi|jest)$/.test(root) && rest[0] === 'mock') return MOCKS;
  }
  return undefined;
}

function isExclusive(call: SyntaxNode): boolean {
  const declaration = declarationIn(call);
  if (!declaration) return false;
  const hasOption = argumentsOf(call).some(({ type, text }) => type === 'object' && /\bonly\b/.test(text));
  return hasOption || declaration.chain.some((name) => /^(only|fit|fdescribe)$/.test(name));
}

function disguised(names: string[]): string | undefined {
  return names.some((name) => name.includes('\\')) ? 'spells a name with escapes' : undefined;
}
