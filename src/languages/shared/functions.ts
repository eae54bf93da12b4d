import type { SyntaxNode } from '../syntax.ts';

const FUNCTION = /^(function_definition|(generator_)?function(_declaration|_expression)?|arrow_function)$/;
/** A language calls these itself, and no code need name them. */
const CALLED_UNNAMED = /^(init|main|then|__\w+__)$/;

/** The name of the one function that a statement defines, if nothing of it runs as the file loads. */
export function functionIn(node: SyntaxNode | null | undefined): string | undefined {
  if (node?.type === 'export_statement') {
    return node.children.some(({ type }) => type === 'default') ? undefined : functionIn(node.firstNamedChild);
  }
  if (node?.type === 'lexical_declaration')
    return node.namedChildCount === 1 ? functionIn(node.firstNamedChild) : undefined;
  const value = node?.type === 'variable_declarator' ? node.childForFieldName('value') : node;
  if (!value || !FUNCTION.test(value.type)) return undefined;
  // Python works out defaults and annotations at once.
  const head = ['parameters', 'return_type'].map((field) => value.childForFieldName(field));
  if (head.some((part) => part?.descendantsOfType('call').length)) return undefined;
  const name = node?.childForFieldName('name');
  return name?.type === 'identifier' && !CALLED_UNNAMED.test(name.text) ? name.text : undefined;
}
