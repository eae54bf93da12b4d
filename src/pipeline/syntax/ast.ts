// What both forms of the language parse to. Each `at` is an offset into the source.
import type { TypeName } from '../types.ts';
import type { JsonText } from '../value.ts';

const GUEST_LANGUAGES = ['PYTHON', 'JS', 'SHELL'] as const;
export const RUNNABLE_LANGUAGES = [...GUEST_LANGUAGES, 'TEXT', 'TEXT_GEN', 'MODULE', 'MODEL'] as const;
export const LANGUAGES = [...RUNNABLE_LANGUAGES, 'RUST', 'SQL', 'WASM'] as const;
export type NodeLanguage = (typeof LANGUAGES)[number];
/** Those that run in a sandbox. */
export type GuestLanguage = (typeof GUEST_LANGUAGES)[number];

export function isGuest(language: NodeLanguage): language is GuestLanguage {
  return (GUEST_LANGUAGES as readonly NodeLanguage[]).includes(language);
}

/** An id, an address with its `$`, or a ::CTX key. */
export interface Name {
  name: string;
  at: number;
}

/** With `isInput`, the run gave it in place of the file's. */
export type Literal = { kind: 'literal'; json: JsonText; at: number; isInput?: true };
export type Reference = { kind: 'name' } & Name;

export interface KeyValue {
  key: Name;
  value: Literal | Reference;
}

export const FUNCTIONS = { len: 1, type_of: 1, contains: 2, keys: 1 };
type FunctionName = keyof typeof FUNCTIONS;
export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in';
export type Arithmetic = '+' | '-' | '*' | '/' | '%';
export type Operator = '||' | '&&' | '!' | 'negate' | 'index' | 'list' | Comparison | Arithmetic | FunctionName;

export type Expression = Literal | Reference | { kind: 'apply'; operator: Operator; operands: Expression[] };

/** An expression, with the text that it was written as. */
export interface Formula {
  expression: Expression;
  text: string;
  at: number;
}

export interface ValidationRule extends Formula {
  action: 'HALT' | 'WARN' | 'RETRY';
  /** Zero unless the action is RETRY. */
  retries: number;
}

export interface Code {
  language: NodeLanguage;
  /** Dedented, and without whole-line `//` comments or blank lines at either end. */
  text: string;
  /** Somewhere on the source line that its first line came from. */
  at: number;
}

/** What a result must be. */
export interface Contract {
  outputs: { address: Name; type: TypeName }[];
  assertions: ValidationRule[];
}

export interface Node extends Contract {
  id: Name;
  /** `over` and `item` for a §MAP. */
  map?: { over: Name; item: Name };
  /** Set for a §FAIL. */
  handler?: { on?: Name[] };
  meta: KeyValue[];
  inputs: KeyValue[];
  condition?: Formula;
  code: Code;
  /** A map's ::EACH. Its one output names an element's result. */
  each?: Contract;
  /** The address in a map's ::FAILED. */
  failedTo?: Name;
}

export interface Root {
  id: Name;
  context: KeyValue[];
  nodes: Node[];
  /** The ids of its §REQ blocks. */
  requests: Name[];
}

export interface Program {
  form: 'long' | 'short';
  roots: Root[];
}

export function addressesWrittenBy({ outputs, failedTo }: Node): Name[] {
  return [...outputs.map(({ address }) => address), ...(failedTo ? [failedTo] : [])];
}

export function assertionsOf({ assertions, each }: Node): ValidationRule[] {
  return [...assertions, ...(each?.assertions ?? [])];
}

/** A model's RETRY asks it again, and repairs nothing. */
export function asksForRepair(node: Node): boolean {
  return node.code.language !== 'MODEL' && assertionsOf(node).some(({ retries }) => retries > 0);
}

export function namesIn(expression: Expression): Reference[] {
  if (expression.kind === 'apply') return expression.operands.flatMap(namesIn);
  return expression.kind === 'name' ? [expression] : [];
}

/** An expression without its layout. */
export function shapeOf(expression: Expression): unknown {
  if (expression.kind === 'apply') return [expression.operator, ...expression.operands.map(shapeOf)];
  return expression.kind === 'name' ? expression.name : expression.json;
}

export function actionOf({ action, retries }: ValidationRule): string {
  return action === 'RETRY' ? `RETRY(${retries})` : action;
}
