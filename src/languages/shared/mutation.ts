// Small faults that a test should notice. The walk is the same for every grammar, and each language gives its names.
import type { SyntaxNode } from '../syntax.ts';
import { partsOf } from './rewrite.ts';

/** A stretch of source, and what stands there instead. `change` quotes no name or string, which could be a secret. */
export interface Mutant {
  line: number;
  start: number;
  end: number;
  text: string;
  change: string;
}

export interface MutationRules {
  /** Nothing in these is mutated: imports, types and the like. */
  isInert(node: SyntaxNode): boolean;
  /** The names of calls that log or wait, and of those whose arguments are a message. */
  logging: RegExp;
  messages: RegExp;
  /** Types of node: those with a `condition` that picks a branch, operations on two values, and literals. */
  branches: RegExp;
  binary: RegExp;
  integer: string;
  string: RegExp;
  /** Operators beyond those that all languages share. */
  operators: Record<string, string>;
  truth: [yes: string, no: string];
  /** The condition, made to have this value. */
  forced(condition: string, value: string): string;
  /** What stands for a statement that is dropped. Undefined for one that may not be. */
  dropped(statement: SyntaxNode): string | undefined;
}

type Substitution = [node: SyntaxNode, text: string, change: string];

const BOUNDARIES: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
const OPERATORS: Record<string, string> = {
  ...BOUNDARIES,
  ...{ '==': '!=', '!=': '==', '&&': '||', '||': '&&', '+': '-', '-': '+', '*': '/', '/': '*', '%': '*' },
  ...{ '+=': '-=', '-=': '+=', '*=': '/=', '/=': '*=', '<<': '>>', '>>': '<<', '&': '|', '|': '&' },
};
const WRAPPER =
  /^(block|statement_block|statement_list|expression_statement|expression_list|parenthesized_expression|condition_clause)$/;

export function applyMutant(source: string, { start, end, text }: Mutant): string {
  return source.slice(0, start) + text + source.slice(end);
}

/** Those that start on these lines, counted from 1. On a line, the finest fault comes first. */
export function findMutants(root: SyntaxNode, rules: MutationRules, lines: ReadonlySet<number>): Mutant[] {
  const found: (Mutant & { rank: number })[] = [];
  const visit = (node: SyntaxNode) => {
    if (node.isError || rules.isInert(node) || onlyLogs(node, rules) || rules.messages.test(calleeOf(node))) return;
    for (const [rank, faultsIn] of [inOperator, inCondition, inConstant, inStatement].entries()) {
      for (const [{ startIndex: start, endIndex: end, startPosition }, text, change] of faultsIn(node, rules)) {
        const line = startPosition.row + 1;
        if (lines.has(line) && !node.hasError) found.push({ line, start, end, text, change, rank });
      }
    }
    for (const child of partsOf(node)) visit(child);
  };
  visit(root);
  return found.sort((a, b) => a.line - b.line || a.rank - b.rank).map(({ rank, ...mutant }) => mutant);
}

function inOperator(node: SyntaxNode, rules: MutationRules): Substitution[] {
  if (!rules.binary.test(node.type)) return [];
  const operands = partsOf(node);
  return node.children.flatMap((operator): Substitution[] => {
    const { type } = operator;
    const other = operator.isNamed ? undefined : (rules.operators[type] ?? OPERATORS[type]);
    if (!other) return [];
    const joinsText = /^[+%*]=?$/.test(type) && operands.some((operand) => rules.string.test(operand.type));
    const neutral = /^[*/]=?$/.test(type) ? '1' : /^([+-]=?|<<|>>)$/.test(type) ? '0' : undefined;
    if (joinsText || operands.at(-1)?.text === neutral || (BOUNDARIES[type] && isClamp(node))) return [];
    // In `a+-b`, two signs would run together.
    const gap = operator.endIndex === operator.nextSibling?.startIndex ? ' ' : '';
    return [[operator, other + gap, `\`${type}\` became \`${other}\``]];
  });
}

/** As in `if (x > max) x = max`: where the two are equal, either branch gives the same. */
function isClamp(comparison: SyntaxNode): boolean {
  const branch = comparison.parent?.type === 'parenthesized_expression' ? comparison.parent.parent : comparison.parent;
  if (!branch || !/^(if_|elif_|ternary_|conditional_)/.test(branch.type)) return false;
  const taken = unwrapped(branch.childForFieldName('consequence') ?? partsOf(branch)[0] ?? branch);
  const values = /^(return_statement|assignment)/.test(taken.type) ? partsOf(taken) : [taken];
  const operands = partsOf(comparison).map(({ text }) => text);
  return values.length > 0 && values.every(({ text }) => operands.includes(text));
}

function inCondition(node: SyntaxNode, rules: MutationRules): Substitution[] {
  if (!rules.branches.test(node.type)) return [];
  const whole = node.childForFieldName('condition') ?? partsOf(node)[1];
  const condition = whole && unwrapped(whole);
  // A pattern that binds names cannot be made true.
  if (!condition || rules.truth.includes(condition.text) || condition.type.startsWith('let_')) return [];
  return rules.truth
    .toReversed()
    .map((value) => [condition, rules.forced(condition.text, value), `the condition became \`${value}\``]);
}

function inConstant(node: SyntaxNode, rules: MutationRules): Substitution[] {
  const becomes = (text: string): Substitution[] => [[node, text, `\`${node.text}\` became \`${text}\``]];
  const [yes, no] = rules.truth;
  if (/^(true|false|boolean_literal)$/.test(node.type)) return becomes(/^true$/i.test(node.text) ? no : yes);
  if (node.type === rules.integer) return /^(0|[1-9]\d{0,8})$/.test(node.text) ? becomes(`${+node.text + 1}`) : [];
  // A single word that is compared or returned is a value. Other text is taken for a message.
  if (!rules.string.test(node.type) || !/^(["'])[^\s"']+\1$/.test(node.text)) return [];
  const user = node.parent?.type === 'expression_list' ? node.parent.parent : node.parent;
  const isValue = user?.children.some(({ type }) => /^(return|case|[=!]==?)$/.test(type));
  return isValue ? [[node, node.text.charAt(0).repeat(2), 'a string became empty']] : [];
}

function inStatement(node: SyntaxNode, rules: MutationRules): Substitution[] {
  const text = rules.dropped(node);
  return text ? [[node, text, 'the statement was dropped']] : [];
}

/** A call that logs, or a statement, block or `if` that holds nothing else. */
function onlyLogs(node: SyntaxNode, rules: MutationRules): boolean {
  const isQuiet = (part: SyntaxNode) => onlyLogs(part, rules);
  if (node.type === 'if_statement')
    return ['consequence', 'alternative'].flatMap((field) => node.childrenForFieldName(field)).every(isQuiet);
  const parts = WRAPPER.test(node.type) || /^(else_clause|await)/.test(node.type) ? partsOf(node) : [];
  return parts.length > 0 ? parts.every(isQuiet) : rules.logging.test(calleeOf(node));
}

function calleeOf(node: SyntaxNode): string {
  if (!/^(call|call_expression|new_expression)$/.test(node.type)) return '';
  // In a chain, the callee holds all the calls before it.
  const name = node.firstNamedChild?.text ?? '';
  return name.length > 100 ? '' : name;
}

export function unwrapped(node: SyntaxNode): SyntaxNode {
  const [only, ...others] = WRAPPER.test(node.type) ? partsOf(node) : [];
  return only && others.length === 0 ? unwrapped(only) : node;
}
