import { type MutationRules, unwrapped } from '../shared/mutation.ts';
import { partsOf } from '../shared/rewrite.ts';

const INERT =
  /^(import_statement|type_\w+|\w+_type|(interface|ambient|enum)_declaration|\w+_signature|jsx_attribute|decorator)$/;
const ACTION = /^(call|await|update|assignment|augmented_assignment)_expression$/;
const LINKING = /^((module\.)?exports\b|require\(|super\()/;

export const rules: MutationRules = {
  isInert: ({ type }) => INERT.test(type),
  logging: /(^|\.)_*(console|log|logger)\.\w+$|^(debug|log|warn|deprecate|sleep|process\.emitWarning)$/,
  messages: /^[\w.]*(Error|Exception)$/,
  branches: /^(if_statement|ternary_expression)$/,
  binary: /^(binary|augmented_assignment)_expression$/,
  integer: 'number',
  string: /^(template_)?string$/,
  operators: { '===': '!==', '!==': '===' },
  truth: ['true', 'false'],
  forced: (_, value) => value,
  dropped(node) {
    const drops =
      node.type === 'expression_statement'
        ? ACTION.test(unwrapped(node).type) && !LINKING.test(node.text)
        : node.type === 'return_statement'
          ? partsOf(node).some(({ type }) => type !== 'undefined')
          : /^(throw|continue)_statement$/.test(node.type);
    return drops && !node.parent?.type.startsWith('for_') ? '{}' : undefined;
  },
};
