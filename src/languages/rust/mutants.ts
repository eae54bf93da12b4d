import type { MutationRules } from '../shared/mutation.ts';
import type { SyntaxNode } from '../syntax.ts';
import { isForTests, itemsIn } from './items.ts';

/** A macro's arguments are not parsed. */
const INERT = /^(use_declaration|\w*attribute_item|macro_\w+|(struct|enum|type)_item|type_arguments|\w+_type)$/;
const ACTION = /^(call|assignment|compound_assignment|try|break|continue)_expr/;

export const rules: MutationRules = {
  isInert: (node) => INERT.test(node.type) || isTestCode(node),
  logging: /(^|::)sleep$/,
  // The size that a collection starts with is only a hint.
  messages: /(\.reserve|::with_capacity)$/,
  branches: /^if_expression$/,
  binary: /^(binary_expression|compound_assignment_expr)$/,
  integer: 'integer_literal',
  string: /^string_literal$/,
  operators: {},
  truth: ['true', 'false'],
  forced: (condition, value) => `(${condition}) ${value === 'true' ? '||' : '&&'} ${value}`,
  dropped: ({ type, firstNamedChild, text }) =>
    type === 'expression_statement' && ACTION.test(firstNamedChild?.type ?? '') ? `if false { ${text} }` : undefined,
};

function isTestCode(node: SyntaxNode): boolean {
  if (!node.type.endsWith('_item') || node.previousNamedSibling?.type !== 'attribute_item') return false;
  return itemsIn(node.parent).some((item) => item.node.id === node.id && isForTests(item));
}
