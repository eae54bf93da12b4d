import { type MutationRules, unwrapped } from '../shared/mutation.ts';
import { partsOf } from '../shared/rewrite.ts';

const INERT = /^(\w*import\w*_statement|type|type_alias_statement|assert_statement|decorator)$/;
const NOT_FOR_TESTS = /^(__name__ ==|(\w+\.)?TYPE_CHECKING$)/;

export const rules: MutationRules = {
  isInert: (node) =>
    INERT.test(node.type) ||
    (node.type === 'if_statement' && NOT_FOR_TESTS.test(node.childForFieldName('condition')?.text ?? '')),
  logging: /(^|\.)_*(log|logger|logging|warnings)\.\w+$|^(print|warn|(time\.|asyncio\.)?sleep)$/i,
  messages: /^([\w.]*(Error|Exception|Warning)|_|n?gettext|(\w+\.)?TypeVar)$/,
  branches: /^(if_statement|elif_clause|conditional_expression)$/,
  binary: /^((binary|boolean|comparison)_operator|augmented_assignment)$/,
  integer: 'integer',
  string: /^(concatenated_)?string$/,
  operators: { and: 'or', or: 'and', is: 'is not', 'is not': 'is', in: 'not in', 'not in': 'in', '//': '*' },
  truth: ['True', 'False'],
  forced: (condition, value) => (/^\w.*\w$/s.test(condition) ? value : `(${value})`),
  dropped(node) {
    const inner = unwrapped(node);
    // Without its first assignment a name is unbound, which any test that comes by notices.
    const stores = inner.type === 'assignment' && inner.childForFieldName('left')?.type !== 'identifier';
    const drops =
      node.type === 'expression_statement'
        ? stores || /^(call|await|augmented_assignment)$/.test(inner.type)
        : node.type === 'return_statement'
          ? partsOf(node).some(({ type }) => type !== 'none')
          : /^(raise|continue|break|delete)_statement$/.test(node.type);
    return drops ? 'pass' : undefined;
  },
};
