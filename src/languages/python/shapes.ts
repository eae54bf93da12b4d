import { ancestorsOf, partsOf } from '../shared/rewrite.ts';
import { calleeAround, isField, namesIn, type TestShapes } from '../shared/shapes.ts';
import type { SyntaxNode } from '../syntax.ts';

export const shapes: TestShapes = {
  blocks: /^block$/,
  lists: /^(list|tuple|set|dictionary)$/,
  functions: /^(function_definition|lambda)$/,
  loops: /^(for|while)_statement$/,
  scopes: /^(function_definition|class_definition|lambda|\w+_comprehension|generator_expression)$/,
  annotations: /^(type|->)$/,
  jumps: ['return_statement', 'continue_statement', 'break_statement', 'yield'],
  members: /^(attribute|subscript)$/,
  writes: {
    assignment: 'left',
    augmented_assignment: 'left',
    named_expression: 'name',
    for_statement: 'left',
    for_in_clause: 'left',
    as_pattern: 'alias',
    function_definition: 'name',
    class_definition: 'name',
    import_statement: 'name',
    import_from_statement: 'name',
  },
  declares: () => true,
  walkerOf,
  isWording,
  isHarmless: (node) => node.parent?.type === 'assert_statement' && isWording(node),
  slotOf: (node) =>
    node.parent?.type === 'parameters' && /^(identifier|\w+_parameter)$/.test(node.type) ? namesIn(node)[0] : undefined,
  shorterForms(node) {
    const core = node.firstNamedChild;
    if (core && node.type === 'typed_parameter') return [{ core }];
    // As in `with pytest.raises(…) as caught`.
    const alias = node.type === 'as_pattern' && node.parent?.type === 'with_item' && node.childForFieldName('alias');
    const [slot] = alias && /^\w+$/.test(alias.text) ? namesIn(alias) : [];
    return core && slot ? [{ core, slot }] : [];
  },
  asserts: /\b_?assert\w*|\b(raises|warns|fail)\(/g,
  // Python takes look-alike letters for the same name.
  disarms:
    /\b\w*[sS]kip\w*\s*\(|\.(skip|xfail)|\b(xfail|SkipTest|expectedFailure|add_marker|failureException|global|nonlocal|builtins|_outcome|__(code|dict|class|eq|setattr|defaults)__)\b|\b(_?exit|exec|eval|globals|locals|vars|setattr|delattr|setitem|patch|settrace|enterContext|enter_context)[(.]|\bsys\.modules\b|^[^"'#\n]*[^\0-\x7f]/m,
  mutates:
    /(?:\bdel |(?=[\w.]+\.(?:append|extend|insert|pop|remove|clear|update|sort|reverse|discard)\())(?<![\w.])(\w+)/g,
  skipMark: /@(pytest\.mark\.(skip|xfail)|unittest\.(skip|expectedFailure))\b(\(([^()]|\([^()]*\))*\))?\s*/,
  settings: /^os\.environ\[|^(?:self|cls)\.(\w+)$/,
  isPlainHook(node) {
    const holder = node.parent?.parent;
    const bases = holder?.childForFieldName('superclasses')?.text ?? '';
    const inheritsNone = holder?.type === 'class_definition' && /^(\(((unittest\.)?TestCase)?\))?$/.test(bases);
    return inheritsNone && /^def (setUp|tearDown|(setup|teardown)_method)\(/.test(node.text);
  },

  probe: (call, code, _, indent) => (indent === undefined ? `${call}; ${code}` : `${call}\n${indent}${code}`),
  withCounter(source, root, { name, log, most }) {
    const first = partsOf(root).find(
      (node) => node.type !== 'future_import_statement' && node.firstNamedChild?.type !== 'string',
    );
    // The file is opened at once, since a test may patch what opens files.
    const counter = `def ${name}(label, seen={}, log=open("${log}", "ab", 0)):
    seen[label] = seen.get(label, 0) + 1
    if seen[label] <= ${most}: log.write(label.encode() + b"\\n")
__import__("atexit").register(${name}.__defaults__[1].close)
`;
    return source.slice(0, first?.startIndex) + counter + source.slice(first?.startIndex);
  },
};

function isWording(node: SyntaxNode): boolean {
  const { parent, text } = node;
  const isDocstring = parent?.type === 'expression_statement' && node.type === 'string' && /^r?["']/.test(text);
  if (isDocstring) return !text.includes('>>>');
  const isMessage = parent?.type === 'assert_statement' && partsOf(parent)[1]?.id === node.id;
  return (
    (isMessage && node.descendantsOfType(['call', 'named_expression', 'await', 'yield']).length === 0) ||
    (isField(node, 'function_definition', 'return_type') && !text.includes('('))
  );
}

function walkerOf(list: SyntaxNode): SyntaxNode | null | undefined {
  const { parent } = list;
  if (!parent) return undefined;
  if (parent.type === 'parenthesized_expression' || isField(list, 'attribute', 'attribute')) return walkerOf(parent);
  const isView = parent.type === 'attribute' && /\.(items|keys|values)$/.test(parent.text);
  if (isView || /^(enumerate|sorted|list)$/.test(calleeAround(list))) return parent.parent && walkerOf(parent.parent);
  if (isField(list, 'for_statement', 'right')) return parent;
  const isNamed = parent.type === 'keyword_argument' && /^(argvalues|ids|params)\b/.test(parent.text);
  const isCases = isNamed || (parent.firstNamedChild?.id !== list.id && /parametrize$/.test(calleeAround(list)));
  return isCases ? ancestorsOf(list).find(({ type }) => type === 'decorator') : undefined;
}
