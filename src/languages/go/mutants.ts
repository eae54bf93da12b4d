import type { MutationRules } from '../shared/mutation.ts';
import type { SyntaxNode } from '../syntax.ts';

const INERT = /^((import|type)_declaration|\w+_type)$/;
const ACTION = /^(expression|assignment|inc|dec|continue|break|send)_statement$/;

// What is taken out stays in the source, since Go refuses a variable or an import that nothing uses.
export const rules: MutationRules = {
  isInert: ({ type }) => INERT.test(type),
  logging: /(^|\.)(s?log|logger)\.\w+$|^(fmt\.Print\w*|print(ln)?|time\.Sleep)$/,
  // The size that is given to `make` is most often only a hint.
  messages: /^(errors\.New|fmt\.Errorf|panic|make)$/,
  branches: /^if_statement$/,
  binary: /^(binary_expression|assignment_statement)$/,
  integer: 'int_literal',
  string: /_string_literal$/,
  operators: {},
  truth: ['true', 'false'],
  forced: (condition, value) => `(${condition}) ${value === 'true' ? '||' : '&&'} ${value}`,
  dropped: (node) =>
    ACTION.test(node.type) && /^(block|statement_list|\w+_case)$/.test(node.parent?.type ?? '') && !isHeader(node)
      ? `if false { ${node.text} }`
      : undefined,
};

function isHeader(node: SyntaxNode): boolean {
  return node.parent?.childForFieldName('communication')?.id === node.id;
}
