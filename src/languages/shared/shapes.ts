import type { SyntaxNode } from '../syntax.ts';

/** What it takes to tell that a test has only grown. The patterns of the first part are of node types. */
export interface TestShapes {
  /** What holds statements, and what may be a table of cases. */
  blocks: RegExp;
  lists: RegExp;
  functions: RegExp;
  loops: RegExp;
  /** What keeps the names that are declared in it to itself. */
  scopes: RegExp;
  /** What may be put in anywhere, since it never runs. */
  annotations: RegExp;
  jumps: string[];
  /** What stands for part of a value, such as `a.b`. */
  members: RegExp;
  /** By node type, the field that is written to. */
  writes: Record<string, string>;
  /** Whether such a node makes a new variable. */
  declares(write: SyntaxNode): boolean;

  /** The code that goes through this list, or through the list of this name, one case at a time. */
  walkerOf(list: SyntaxNode): SyntaxNode | null | undefined;
  /** Whether the test has failed by the time that it takes this jump. */
  hasFailed?(jump: SyntaxNode): boolean;
  /** Where this is a link of a chain that only asserts: the chain before it. */
  beforeLink?(node: SyntaxNode): SyntaxNode | undefined;
  /** Whether this is only words for a reader, such as what a failure says. */
  isWording?(node: SyntaxNode): boolean;
  /** Where this is a parameter or a field, which may join the old ones: its name. */
  slotOf?(node: SyntaxNode): SyntaxNode | null | undefined;
  /** Where this does what a shorter form does, and more: the code that may be that form, and what is put beside it. */
  shorterForms?(node: SyntaxNode): { core: SyntaxNode; statements?: SyntaxNode[]; slot?: SyntaxNode }[];
  /** Whether this word may be put in, as `async` before a test whose runner waits for it. */
  isHarmless?(token: SyntaxNode): boolean;

  /** In code: an assertion; what skips, ends, swallows or patches; and a change in place, to its first group's name. */
  asserts: RegExp;
  disarms: RegExp;
  mutates: RegExp;
  /** In the text of a test: what keeps it from running, or from having to pass. */
  skipMark: RegExp;
  /** Targets that set-up may write to. A first group is a name that old code must not use. */
  settings?: RegExp;
  /** Whether this is a hook that takes the place of no other. */
  isPlainHook?(node: SyntaxNode): boolean;

  /** Code that may or may not run, and is no statement of a block. */
  bare?(root: SyntaxNode): SyntaxNode[];
  /** Puts `call` before a statement, or before such code. */
  probe(call: string, code: string, node: SyntaxNode, indent: string | undefined): string;
  /** Defines `name(label)`, which adds the label to the file `log` as a line, at most `most` times. */
  withCounter(source: string, root: SyntaxNode, counter: { name: string; log: string; most: number }): string;
}

/** The nodes that give a name, whether to a variable, a property or a type. */
export function namesIn(node: SyntaxNode): SyntaxNode[] {
  return node.descendantsOfType(NAMES);
}

const NAMES = [
  'identifier',
  'shorthand_property_identifier',
  'shorthand_property_identifier_pattern',
  'property_identifier',
  'field_identifier',
  'type_identifier',
];

export function isField(node: SyntaxNode, type: string, field: string): boolean {
  return node.parent?.type === type && node.parent.childForFieldName(field)?.id === node.id;
}

/** The source of what is called, where the node is one of its arguments. */
export function calleeAround({ parent }: SyntaxNode): string {
  return (/^argument(s|_list)$/.test(parent?.type ?? '') && parent?.parent?.childForFieldName('function')?.text) || '';
}
