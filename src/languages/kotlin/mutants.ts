import { rules as java, LOGS } from '../jvm/mutants.ts';
import type { MutationRules } from '../shared/mutation.ts';

const INERT = /^(import|package_header|annotation|\w+_type|type_arguments|throw_expression)$/;

export const rules: MutationRules = {
  ...java,
  isInert: ({ type, text }) => INERT.test(type) || (type === 'call_expression' && LOGS.test(text.slice(0, 100))),
  messages: /^(error|TODO)$/,
  branches: /^if_expression$/,
  binary: /^(binary_expression|assignment)$/,
  integer: 'number_literal',
  dropped: ({ type, parent, text }) =>
    /^(call_expression|assignment)$/.test(type) && parent?.type === 'block' ? `if (false) { ${text} }` : undefined,
};
