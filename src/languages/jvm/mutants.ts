import type { MutationRules } from '../shared/mutation.ts';

const INERT = /^((import|package)_declaration|\w*annotation|type_arguments|throw_statement|assert_statement)$/;
export const LOGS = /^((\w+\.)*(log|logger)\.\w+|System\.(out|err)\.\w+|Thread\.sleep|print(ln)?)\b/i;

export const rules: MutationRules = {
  isInert: ({ type, text }) => INERT.test(type) || (type === 'expression_statement' && LOGS.test(text.slice(0, 100))),
  logging: /(?!)/,
  messages: /(?!)/,
  branches: /^(if_statement|ternary_expression)$/,
  binary: /^(binary|assignment)_expression$/,
  integer: 'decimal_integer_literal',
  string: /^string_literal$/,
  operators: {},
  truth: ['true', 'false'],
  forced: (condition, value) => `(${condition}) ${value === 'true' ? '||' : '&&'} ${value}`,
  dropped: ({ type, parent }) =>
    /^(expression|continue|break)_statement$/.test(type) && parent?.type === 'block' ? '{}' : undefined,
};
