import type { MutationRules } from '../shared/mutation.ts';

const INERT =
  /^(preproc_(include|def|function_def|call)|static_assert_declaration|template_argument_list|(array|attribute)_declarator|enum_specifier|throw_statement)$/;

export const rules: MutationRules = {
  isInert: ({ type }) => INERT.test(type),
  logging: /^(std::)?(f?printf|f?puts|perror|u?sleep|assert|free)$|^\w*(log|LOG)_\w+$/,
  // A size that is too large does no harm that a test could see.
  messages: /^(malloc|calloc|realloc)$|\.reserve$/,
  branches: /^(if_statement|conditional_expression)$/,
  binary: /^(binary|assignment)_expression$/,
  integer: 'number_literal',
  string: /^string_literal$/,
  operators: { '<<': '', '>>': '' },
  truth: ['1', '0'],
  // What is taken out stays in the source, since a build may refuse a variable that nothing uses.
  forced: (condition, value) => `(${condition}) ${value === '1' ? '||' : '&&'} ${value}`,
  dropped: ({ type, parent, text }) =>
    /^(expression|continue|break)_statement$/.test(type) && parent?.type === 'compound_statement'
      ? `if (0) { ${text} }`
      : undefined,
};
