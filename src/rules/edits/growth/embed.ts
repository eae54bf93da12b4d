// Finds the old form of a test within the new one, token for token.
import { keyOf, tokensIn } from '../../../languages/shared/item.ts';
import { ancestorsOf, isWithin, partsOf } from '../../../languages/shared/rewrite.ts';
import { calleeAround, namesIn, type TestShapes } from '../../../languages/shared/shapes.ts';
import type { SyntaxNode } from '../../../languages/syntax.ts';
import { groupBy } from '../../../util/collections.ts';
import { around, writesIn } from './writes.ts';

/** All that differs. No old statement has gone, moved or been wrapped in another. */
export interface Growth {
  /** With any new parameters and fields. */
  statements: SyntaxNode[];
  rows: SyntaxNode[];
  lostRows: SyntaxNode[];
}

export interface Leeway {
  /** Names that the file's own level binds, which no local variable may take or leave. */
  outer: Set<string>;
  /** The id of the old node that gives a title which may change. */
  title?: number;
}

const DECLARES_TESTS = /^@|\b(it|test|describe)[.(]|\bt\.Run\(/;
const none = (): Growth => ({ statements: [], rows: [], lostRows: [] });

export function growthOf(
  before: SyntaxNode,
  after: SyntaxNode,
  shapes: TestShapes,
  leeway: Leeway,
): Growth | undefined {
  if (before.type !== after.type || after.hasError) return undefined;
  const renamed = renamedLocals(before, after, shapes, leeway.outer);
  // A new name must hide none that the old code uses.
  const isFresh = (name: SyntaxNode | null | undefined) =>
    !!name &&
    !namesIn(before).some((each) => each.text === name.text.normalize('NFKC') && isVariable(each) === isVariable(name));

  const embed = (old: SyntaxNode, now: SyntaxNode): Growth | undefined => {
    if (old.id === leeway.title || (shapes.isWording?.(old) && shapes.isWording(now))) return none();
    const chain = shapes.beforeLink?.(now);
    if (chain && linkOf(old, shapes) !== linkOf(now, shapes)) return embed(old, chain);
    if (old.type !== now.type) return withinLonger(old, now);
    if (old.childCount === 0 || old.type === 'string_content') {
      const name = isVariable(old) ? renamed.get(old.text) : undefined;
      return (name ? name === now.text : old.text === now.text || keyOf(old) === keyOf(now)) ? none() : undefined;
    }
    if (renamed.size === 0 && old.text === now.text) return none();
    return inOrder(old, now) ?? (isTable(old, shapes) && isTable(now, shapes) ? rowsBetween(old, now) : undefined);
  };

  const withinLonger = (old: SyntaxNode, now: SyntaxNode): Growth | undefined => {
    for (const { core, statements = [], slot } of shapes.shorterForms?.(now) ?? []) {
      const inner = (!slot || isFresh(slot)) && embed(old, core);
      if (inner) return { ...inner, statements: [...inner.statements, ...statements] };
    }
    return undefined;
  };

  const inOrder = (old: SyntaxNode, now: SyntaxNode): Growth | undefined => {
    const [wanted, found] = [tokensIn(old).reverse(), none()];
    const isBlock = shapes.blocks.test(now.type);
    for (const part of tokensIn(now)) {
      const next = wanted.at(-1);
      const inner = next && embed(next, part);
      // Arguments are given by position, so a new parameter must come last.
      const hasPlace = () => !now.type.includes('parameters') || !wanted.some(({ isNamed }) => isNamed);
      if (inner) {
        wanted.pop();
        for (const kind of ['statements', 'rows', 'lostRows'] as const) found[kind].push(...inner[kind]);
      } else if (isBlock && part.isNamed && part.type !== 'comment') found.statements.push(part);
      else if (hasPlace() && isFresh(shapes.slotOf?.(part))) found.statements.push(part);
      else if (!shapes.annotations.test(part.type) && !shapes.isHarmless?.(part)) return undefined;
    }
    return wanted.length === 0 ? found : undefined;
  };
  return embed(before, after);
}

function linkOf(node: SyntaxNode, shapes: TestShapes): string | undefined {
  const chain = shapes.beforeLink?.(node);
  return chain && keyOf(node, { without: [chain.id] });
}

function rowsBetween(old: SyntaxNode, now: SyntaxNode): Growth | undefined {
  const waiting = groupBy(partsOf(old), (row) => keyOf(row));
  const rows = partsOf(now).filter((row) => !waiting.get(keyOf(row))?.pop());
  // Of two entries under one key, the later hides the earlier.
  const keys = partsOf(now).flatMap((row) => row.childForFieldName('key')?.text.replace(/["'`]/g, '') ?? []);
  const mayHide = new Set(keys).size < keys.length || (keys.length > 0 && keys.length < partsOf(now).length);
  return mayHide ? undefined : { statements: [], rows, lostRows: [...waiting.values()].flat() };
}

/** A list of cases is only ever gone through, by code that tests. To add to any other may loosen what a test accepts. */
export function isTable(list: SyntaxNode, shapes: TestShapes): boolean {
  if (!shapes.lists.test(list.type)) return false;
  const isWalked = (node: SyntaxNode) => {
    const code = shapes.walkerOf(node)?.text ?? '';
    return DECLARES_TESTS.test(code) || code.search(shapes.asserts) >= 0;
  };
  if (isWalked(list)) return true;
  const outer = ancestorsOf(list);
  const at = outer.findIndex(
    ({ type }) => !/^((parenthesized|as|satisfies)_expression|composite_literal|expression_list)$/.test(type),
  );
  const [holder, scope] = [outer[at], around(list, shapes.functions) ?? outer.at(-1)];
  const name = holder?.childForFieldName(shapes.writes[holder.type] ?? '')?.text;
  if (!name || !scope) return false;
  const written = new Set(writesIn(scope, shapes).flatMap((write) => (write.declares ? write.name.id : [])));
  const uses = namesIn(scope).filter(({ text, id }) => text === name && !written.has(id));
  const isInWalk = (use: SyntaxNode) =>
    uses.some((each) => isWalked(each) && isWithin(use, shapes.walkerOf(each) ?? each));
  // To pick a row out, or to count the rows, accepts nothing more once there are more.
  const picks = ({ parent }: SyntaxNode) => /^(subscript|index_)/.test(parent?.type ?? '');
  return (
    uses.some(isWalked) &&
    uses.every((use) => isWalked(use) || calleeAround(use) === 'len' || (picks(use) && isInWalk(use)))
  );
}

/** Pairs the variables that only the old form has with those that only the new one has. */
function renamedLocals(before: SyntaxNode, after: SyntaxNode, shapes: TestShapes, outer: Set<string>) {
  const onlyIn = (code: SyntaxNode, other: SyntaxNode) => {
    const taken = new Set(
      namesIn(other)
        .filter(isVariable)
        .map(({ text }) => text),
    );
    const locals = writesIn(code, shapes).filter(
      ({ node, declares }) => declares && !/import/.test(node.type) && around(node, shapes.functions),
    );
    return [...new Set(locals.map(({ name }) => name.text))].filter((name) => !taken.has(name) && !outer.has(name));
  };
  const fresh = onlyIn(after, before);
  return new Map(onlyIn(before, after).flatMap((name, index) => (fresh[index] ? [[name, fresh[index]]] : [])));
}

/** Some grammars give attributes and keywords the type of a variable. */
function isVariable({ type, parent, id }: SyntaxNode): boolean {
  const field = { attribute: 'attribute', keyword_argument: 'name' }[parent?.type ?? ''];
  return /^(identifier|shorthand)/.test(type) && !(field && parent?.childForFieldName(field)?.id === id);
}
