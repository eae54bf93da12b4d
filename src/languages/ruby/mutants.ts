import type { MutationRules } from '../shared/mutation.ts';

const QUIET =
  /^((\w+\.)*@?logger\.\w+|puts|warn|pp?|sleep|raise|require(_relative)?|attr_\w+|include|extend)\b(?![.=]| [-+|]?=)/;

export const rules: MutationRules = {
  isInert: ({ type, text }) => type === 'call' && QUIET.test(text.slice(0, 100)),
  logging: /(?!)/,
  messages: /(?!)/,
  branches: /^(if|elsif|unless|(if|unless)_modifier|conditional)$/,
  binary: /^(binary|operator_assignment)$/,
  integer: 'integer',
  string: /^string$/,
  // `<<` most often appends.
  operators: { and: 'or', or: 'and', '<<': '' },
  truth: ['true', 'false'],
  forced: (_, value) => value,
  dropped(node) {
    const isStatement = /^(body_statement|block_body|then|else|do)$/.test(node.parent?.type ?? '');
    // What stands directly in a class is a declaration.
    const isDeclaration = /^(class|module|singleton_class)$/.test(node.parent?.parent?.type ?? '');
    return isStatement && !isDeclaration && /^(call|(operator_)?assignment|next|break)$/.test(node.type)
      ? 'nil'
      : undefined;
  },
};
