import { holdsTests, type Item, itemAt, keyOf, statementsIn } from '../shared/item.ts';
import type { SyntaxNode } from '../syntax.ts';

/** Names that a runner looks for by itself, in a module or in a class. */
const HOOK =
  /^(pytest_\w+|pytestmark|(async)?(set_?up|tear_?down)(_?(module|class|function|method))?|load_tests|collect_ignore\w*|__(?!all__|author__|slots__)\w+__)$/i;
/** What a method of a TestCase overrides without any test naming it. */
const INHERITED =
  /^(run|debug|id|fail\w*|skipTest|subTest|\w*Cleanups?|defaultTestResult|assert[A-Z]\w*Equal|_(call|base|get|add|feed|outcome)\w*)$/;
/** Fixtures that other fixtures and plugins ask for. */
const BUILT_IN_FIXTURE =
  /^(request|monkeypatch|cap(sys|fd|log)\w*|tmp_path\w*|tmpdir\w*|pytestconfig|recwarn|event_loop\w*|anyio_backend)$/;
const MEDDLING =
  /(^|\.)(setattr|delattr|__setattr__|__setitem__|exec|eval|globals|vars|locals|_?exit|start|__enter__|reload|__import__|importorskip|skip|xfail|update|pop|clear|append|extend|insert|remove|sort|reverse|settrace|setprofile)$/;
const LIBRARY = /^(_?pytest|unittest|TestCase|builtins|__builtins__)\b/;

export const FIXTURE = /^@[\w.]*fixture\b/m;

interface OutlineContext {
  /** A dot, inside a class. */
  prefix: string;
  imported: Set<string>;
}

export function outlinePython(root: SyntaxNode): Item[] {
  const imports = root.descendantsOfType(['import_statement', 'import_from_statement']).flatMap(importsOf);
  return itemsIn(root, { prefix: '', imported: new Set(imports.flatMap(({ binds }) => binds)) });
}

function itemsIn(block: SyntaxNode, context: OutlineContext): Item[] {
  return statementsIn(block).flatMap((node) => (isInert(node) ? [] : itemsOf(node, context)));
}

/** A docstring, unless it is a doctest or speaks to pytest; `pass`; or the call that runs the file as a script. */
function isInert(node: SyntaxNode): boolean {
  const isMain = /^if __name__ == ['"]__main__['"]:\s+[\w.]*main\(\)$/.test(node.text);
  if (isMain || node.type === 'pass_statement') return true;
  const isString =
    node.type === 'expression_statement' && node.namedChildCount === 1 && node.firstNamedChild?.type === 'string';
  return isString && /^r?["']/.test(node.text) && !/>>>|PYTEST_/.test(node.text);
}

function itemsOf(node: SyntaxNode, context: OutlineContext): Item[] {
  if (node.type === 'import_statement' || node.type === 'import_from_statement') return importsOf(node);
  if (node.type === 'future_import_statement' && node.text.endsWith(' annotations'))
    return [itemAt(node, 'definition')];
  const definition = node.childForFieldName('definition') ?? node;
  if (definition.type === 'class_definition') return [classOf(node, definition, context)];
  if (definition.type === 'function_definition') return [functionOf(node, definition, context)];
  const assignment = node.firstNamedChild?.type === 'assignment' ? node.firstNamedChild : undefined;
  if (assignment) return [variableOf(node, assignment, context)];
  const body =
    node.type === 'if_statement' && !node.childForFieldName('alternative') && node.childForFieldName('consequence');
  return body ? conditionalOf(node, body, context) : [itemAt(node, 'effect', factsOf(node, context))];
}

/** What an `if` holds lands in the scope around it, so each item stands there, under the condition's key too. */
function conditionalOf(node: SyntaxNode, body: SyntaxNode, context: OutlineContext): Item[] {
  const condition = node.childForFieldName('condition') ?? node;
  if (atLoad(condition).some(meddles)) return [itemAt(node, 'effect', factsOf(node, context))];
  const key = keyOf(condition);
  const uses = usesOf(condition, false);
  return itemsIn(body, context).map((item) => ({
    ...item,
    key: key + item.key,
    uses: [...uses, ...item.uses],
    isOptional: true,
  }));
}

function importsOf(node: SyntaxNode): Item[] {
  const from = node.childForFieldName('module_name')?.text;
  if (node.namedChildren.some(({ type }) => type === 'wildcard_import')) return [itemAt(node, 'effect')];
  return node.childrenForFieldName('name').map((part) => {
    const [name, alias] = [(part.childForFieldName('name') ?? part).text, part.childForFieldName('alias')?.text];
    // `import a.b` gives a meaning to `a`, and the same one as `import a`.
    const top = name.split('.')[0] ?? name;
    const origin = from ? `${from} ${name}` : alias ? name : top;
    const bound = (alias ?? top).normalize('NFKC');
    return itemAt(
      node.text.includes('\n') ? part : node,
      HOOK.test(bound) && !bound.startsWith('__') ? 'effect' : 'import',
      {
        key: `${bound} ${origin} ${name}`,
        binds: [bound],
        origin,
      },
    );
  });
}

function nameOf(definition: SyntaxNode): string {
  // Python takes look-alike letters for the same name.
  return definition.childForFieldName('name')?.text.normalize('NFKC') ?? '';
}

function decoratorsOf(node: SyntaxNode): string {
  return node.namedChildren.flatMap(({ type, text }) => (type === 'decorator' ? [text] : [])).join('\n');
}

function classOf(node: SyntaxNode, definition: SyntaxNode, context: OutlineContext): Item {
  const name = nameOf(definition);
  const body = definition.childForFieldName('body') ?? definition;
  const bases = definition.childForFieldName('superclasses');
  const items = itemsIn(body, { ...context, prefix: '.' });
  const facts = { ...factsOf(node, context), binds: [context.prefix + name] };
  if (atLoad(node).some(meddles)) return itemAt(node, 'effect', facts);
  const isSuite = /^Test|Tests?$|TestCase/.test(name) || /Test/.test(bases?.text ?? '');
  if (!isSuite && !holdsTests(items)) return itemAt(node, 'definition', facts);
  return itemAt(node, 'group', {
    ...facts,
    key: keyOf(node, { without: [body.id] }),
    text: node.text.slice(0, body.startIndex - node.startIndex).trimEnd(),
    title: [name],
    items,
    isOptional:
      !(name.startsWith('Test') || /TestCase/.test(bases?.text ?? '')) ||
      items.some(({ binds }) => /^\.__(init|test)__$/.test(binds[0] ?? '')),
  });
}

function functionOf(node: SyntaxNode, definition: SyntaxNode, context: OutlineContext): Item {
  const name = nameOf(definition);
  const decorators = decoratorsOf(node);
  const isFixture = FIXTURE.test(decorators);
  const isTest = name.startsWith('test') && !isFixture;
  const alias = /\bname\s*=\s*["'](\w+)/.exec(isFixture ? decorators : '')?.[1];
  // A fixture in a class answers to its plain name.
  const binds = [context.prefix + name, ...(isFixture ? [alias ?? name] : [])];
  const docstring = definition.childForFieldName('body')?.firstNamedChild;
  const key = keyOf(node, { without: docstring && isInert(docstring) ? [docstring.id] : [] });
  const facts = { ...factsOf(node, context, isTest || isFixture), binds, key };
  const isHook =
    HOOK.test(name) ||
    (isFixture && (/autouse(?!\s*=\s*False)/.test(decorators) || BUILT_IN_FIXTURE.test(alias ?? name)));
  if (isHook || (context.prefix && INHERITED.test(name)) || atLoad(node).some(meddles))
    return itemAt(node, 'effect', facts);
  return isTest
    ? itemAt(node, 'test', { ...facts, title: [name], isOptional: decorators !== '' })
    : itemAt(node, 'definition', facts);
}

function variableOf(node: SyntaxNode, assignment: SyntaxNode, context: OutlineContext): Item {
  const targets = assignment
    .descendantsOfType(['assignment', 'named_expression'])
    .flatMap((each) => each.firstNamedChild ?? []);
  const names = targets
    .flatMap((target) => target.descendantsOfType('identifier'))
    .map(({ text }) => text.normalize('NFKC'));
  const facts = { ...factsOf(node, context), binds: names.map((name) => context.prefix + name) };
  if (names.includes('pytest_plugins')) facts.reach = 'loads a plugin for the whole run';
  const isSpecial = names.some((name) => HOOK.test(name) || (context.prefix && INHERITED.test(name)));
  return itemAt(
    node,
    isSpecial || /autouse/.test(node.text) || atLoad(node).some(meddles) ? 'effect' : 'definition',
    facts,
  );
}

function factsOf(node: SyntaxNode, { imported }: OutlineContext, takesFixtures = false): Partial<Item> {
  const loaded = atLoad(node);
  const calls = loaded.flatMap((each) => /^\w+/.exec(each.childForFieldName('function')?.text ?? '') ?? []);
  const targetOf = (each: SyntaxNode) => {
    const isSetter = /^(setattr|delattr)$/.test(each.childForFieldName('function')?.text ?? '');
    const left = each.childForFieldName('left');
    if (isSetter) return each.childForFieldName('arguments')?.firstNamedChild?.text ?? '';
    return left?.type === 'attribute' || left?.text.startsWith('sys.modules[') ? left.text : '';
  };
  const patched =
    loaded.map(targetOf).find((target) => imported.has(/^\w*/.exec(target)?.[0] ?? '')) ??
    node
      .descendantsOfType(['assignment', 'call'])
      .map(targetOf)
      .find((target) => LIBRARY.test(target));
  return { uses: usesOf(node, takesFixtures), calls, reach: patched && `replaces ${patched} for every test` };
}

function usesOf(node: SyntaxNode, takesFixtures: boolean): string[] {
  const uses = new Set<string>();
  const own = new Set<string>();
  const isFunction = (node.childForFieldName('definition') ?? node).type === 'function_definition';
  for (const name of node.descendantsOfType('identifier')) {
    const { parent, id, text } = name;
    const isFirst = parent?.firstNamedChild?.id === id;
    const type = parent?.type ?? '';
    if (type === 'attribute' && !isFirst) {
      if (/^(self|cls)$/.test(parent?.firstNamedChild?.text ?? '')) uses.add(`.${text}`);
    } else if (type === 'parameters' || (isFirst && type.endsWith('_parameter'))) {
      (takesFixtures || !isFunction ? uses : own).add(text);
    } else if (isFirst && /^(assignment|for_statement|for_in_clause|as_pattern_target|\w+_definition)$/.test(type))
      own.add(text);
    else if (type === 'pattern_list' || (type === 'dotted_name' && isFunction)) own.add(text);
    else if (!(isFirst && type === 'keyword_argument')) uses.add(text);
  }
  for (const [, list = ''] of node.text.matchAll(/(?:usefixtures|getfixturevalue)\(([^)]*)/g)) {
    for (const [name] of list.matchAll(/\w+/g)) uses.add(name);
  }
  return [...uses].filter((name) => !own.has(name));
}

/** The calls and assignments that happen as soon as the statement is reached: not those in a function's body. */
function atLoad(node: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  let deferred: SyntaxNode | null = null;
  for (const each of node.descendantsOfType([
    'function_definition',
    'lambda',
    'call',
    'assignment',
    'augmented_assignment',
    'delete_statement',
  ])) {
    if (deferred && each.startIndex >= deferred.startIndex && each.endIndex <= deferred.endIndex) continue;
    if (each.type === 'function_definition' || each.type === 'lambda') {
      if (each.parent?.type !== 'parenthesized_expression' && !(deferred && each.endIndex <= deferred.startIndex))
        deferred = each.childForFieldName('body');
    } else found.push(each);
  }
  return found;
}

function meddles(node: SyntaxNode): boolean {
  if (node.type === 'delete_statement') return true;
  if (node.type !== 'call') return ['attribute', 'subscript'].includes(node.childForFieldName('left')?.type ?? '');
  const callee = node.childForFieldName('function')?.text ?? '';
  return MEDDLING.test(callee) && !/\bmark\.|unittest\.skip/.test(callee) && node.parent?.type !== 'decorator';
}
