// Sorts the edits of one test file by the evidence that each would need.
import { syntaxOf } from '../../../languages/languages.ts';
import { declaresTests, readSyntax } from '../../../languages/outline.ts';
import { flatten, type Item, type Stretch } from '../../../languages/shared/item.ts';
import { ancestorsOf, partsOf } from '../../../languages/shared/rewrite.ts';
import { namesIn, type TestShapes } from '../../../languages/shared/shapes.ts';
import type { Title } from '../../../languages/shared/titles.ts';
import { loadGrammar, type SyntaxNode } from '../../../languages/syntax.ts';
import { compareItems, type Edit } from '../compare.ts';
import { growthOf, isTable } from './embed.ts';
import { jumpsOut, mayDisarm, textWithout } from './harm.ts';
import { around } from './writes.ts';

const ALWAYS_TRUE = /\b(assert(\.ok|True)?|expect)[( ](true|True|1)(\)|$)/gm;

export interface SortedEdit {
  /**
   * `grown` holds its old form whole. `rows` has lost rows of a table, and nothing else. `unused` goes, and nothing
   * names it. `unskipped` has lost only the mark that kept it from running.
   */
  kind: 'grown' | 'rows' | 'unused' | 'unskipped' | 'other';
  titles: Title[];
  before?: Item;
  after?: Item;
  added: Stretch[];
  lostRows: number;
  /** Of `rows`: the code around the table has grown too. */
  hasGrown?: boolean;
}

export interface SortedFile {
  edits: SortedEdit[];
  before: Item[];
  after: Item[];
  /** For each item that differs. */
  facts: Map<Item, Facts>;
}

/** The names in an item, how much it checks, and its ways to end early or catch a failure. */
export interface Facts {
  names: Set<string>;
  checks: number;
  exits: number;
}

/** Undefined for a file that cannot be read as code. `risky` names helpers that the change brings, which may disarm. */
export async function sortEdits(
  path: string,
  old: string,
  now: string,
  risky: Set<string>,
): Promise<SortedFile | undefined> {
  const syntax = syntaxOf(path);
  const [shapes, outline] = [await syntax?.shapes?.(), await syntax?.outline()];
  if (!syntax || !shapes || !outline || !(await readSyntax(path, now, () => true))) return undefined;
  const parse = await loadGrammar(syntax.grammar);
  return readSyntax(path, old, (oldRoot) =>
    parse(now, (newRoot) => {
      const [before, after] = [outline(oldRoot), outline(newRoot)];
      const [olds, news] = [flatten(before), flatten(after)];
      const [oldKeys, newKeys] = [new Set(olds.map(({ key }) => key)), new Set(news.map(({ key }) => key))];
      const edits = compareItems(before, after);
      const named = new Set(edits.flatMap((edit) => [edit.before, edit.after]));
      const differing = (items: Item[], keys: Set<string>, root: SyntaxNode) =>
        items
          .filter((item) => named.has(item) || !keys.has(item.key))
          .map((item) => [item, nodeAt(root, item.at)] as const);
      const nodes = new Map([...differing(olds, newKeys, oldRoot), ...differing(news, oldKeys, newRoot)]);
      const [oldNames, newNames] = [namesOf(oldRoot), namesOf(newRoot)];
      const outer = new Set([...olds, ...news].flatMap(({ binds }) => binds));
      const spare = new Set(news.filter((item) => !oldKeys.has(item.key) && !named.has(item)));
      const regrouped = new Map(inPlainGroups(after, oldKeys).map((item) => [item.key, item]));
      const isSafe = (added: SyntaxNode[]) =>
        !mayDisarm(added, shapes, oldNames) && !added.flatMap(namesIn).some(({ text }) => risky.has(text));

      const grown = (edit: Edit, from: Item, to: Item): SortedEdit | undefined => {
        const [one, two] = [nodes.get(from), nodes.get(to)];
        if (!one || !two || from.kind !== to.kind || from.kind === 'import') return undefined;
        // A snapshot is found by its test's title.
        const title = to.title && !edit.after && !/snapshot/i.test(one.text) ? titleIn(one, from)?.id : undefined;
        const growth = growthOf(one, two, shapes, { outer, title });
        const added = growth && [...growth.statements, ...growth.rows];
        if (!added || !isSafe(added)) return undefined;
        for (const inner of flatten([to])) spare.delete(inner);
        const [lostRows, at] = [growth.lostRows.length, added.map((node): Stretch => [node.startIndex, node.endIndex])];
        const hasGrown = growth.statements.length > 0;
        return { ...edit, kind: lostRows > 0 ? 'rows' : 'grown', after: to, added: at, lostRows, hasGrown };
      };
      const sorted = (edit: Edit): SortedEdit => {
        const plain = { ...edit, added: [], lostRows: 0 };
        const { before: from, after: to } = edit;
        if (!from) {
          const code = to && nodes.get(to);
          const isHook = code && /^adds (a hook|code that runs)/.test(edit.what) && shapes.isPlainHook?.(code);
          // As in `whenSignedIn(() => { it(…) })`, where the helper is an old one.
          const wrapsTests =
            to &&
            edit.what.startsWith('adds code that runs') &&
            /\b(it|test)\(/.test(to.text) &&
            to.calls.length === 1 &&
            olds.some(({ kind, binds }) => kind === 'definition' && binds.includes(to.calls[0] ?? ''));
          const node = (isHook || wrapsTests) && code;
          const added = node ? node.descendantsOfType(['statement_block', 'block']).slice(0, 1).flatMap(partsOf) : [];
          return { ...plain, kind: node && isSafe(isHook && added.length > 0 ? added : [node]) ? 'grown' : 'other' };
        }
        const [was = '', is] = [from, to].map((item) => item?.title && nodes.get(item)?.text);
        if (was !== is && was.replace(shapes.skipMark, '') === is) return { ...plain, kind: 'unskipped' };
        const twin = !to && from.kind === 'test' && regrouped.get(from.key);
        if (twin) return { ...plain, kind: 'grown', after: twin };
        for (const each of to ? [to] : spare) {
          const found = grown(edit, from, each);
          if (found) return found;
        }
        return { ...plain, kind: !to && isUnused(from, newNames, declaresTests(before)) ? 'unused' : 'other' };
      };
      const facts = [...nodes].map(([item, node]) => [item, factsOf(item, node, shapes)] as const);
      return { edits: edits.map(sorted), before, after, facts: new Map(facts) };
    }),
  );
}

/** The tests that lie in a new group which holds only tests, and so sets nothing up for them. */
function inPlainGroups(items: Item[], oldKeys: Set<string>): Item[] {
  return items.flatMap((item) => {
    if (item.kind !== 'group') return [];
    if (oldKeys.has(item.key)) return inPlainGroups(item.items ?? [], oldKeys);
    const all = flatten([item]);
    const isPlain = ({ kind, title, reach, isOptional, uses }: Item) =>
      kind === 'test' || (kind === 'group' && title && !reach && !isOptional && uses.length <= 1);
    return all.every(isPlain) ? all.filter(({ kind }) => kind === 'test') : [];
  });
}

function nodeAt(root: SyntaxNode, [start, end]: Stretch): SyntaxNode {
  const inner = root.descendantForIndex(start, end) ?? root;
  const alike = ancestorsOf(inner, root).filter((each) => each.startIndex === start && each.endIndex === end);
  return alike.at(-1) ?? inner;
}

function namesOf(node: SyntaxNode): Set<string> {
  return new Set(namesIn(node).map(({ text }) => text));
}

function titleIn(node: SyntaxNode, { title = [] }: Item): SyntaxNode | undefined {
  const [words] = title;
  return node
    .descendantsOfType(['identifier', 'string'])
    .find(({ type, text }) => (type === 'string' ? text.slice(1, -1) : text) === words);
}

/** A fixture, or a member of a class, may do its work without being named. */
function isUnused({ kind, binds, items, origin = '', text }: Item, named: Set<string>, isTestFile: boolean): boolean {
  const isPlain =
    kind === 'import'
      ? !/fixture|conftest/.test(origin)
      : kind === 'definition' && isTestFile && !items && !/^\s*@/.test(text);
  return isPlain && binds.length > 0 && binds.every((name) => !name.startsWith('.') && !named.has(name));
}

function factsOf({ kind }: Item, node: SyntaxNode, shapes: TestShapes): Facts {
  const code = textWithout(node, ['comment']);
  const checking = textWithout(node, ['comment', 'string_fragment', 'string_content']).replace(ALWAYS_TRUE, '');
  const conditions = node.descendantsOfType('if_statement').filter(({ text }) => /\b(assert|expect)/.test(text));
  const lists = node.descendantsOfType(['array', 'object', 'list', 'tuple', 'dictionary', 'literal_value']);
  const rows = lists.filter((list) => isTable(list, shapes)).flatMap(partsOf);
  // A test may end by returning a promise. Any earlier return leaves out what follows, with a value or without.
  const [own] = kind === 'test' ? ancestorsOf(node.descendantsOfType(['statement_block', 'block'])[0] ?? node) : [];
  const isEarly = (jump: SyntaxNode) =>
    own !== undefined &&
    around(jump, shapes.functions)?.id === own.id &&
    partsOf(own.childForFieldName('body')).at(-1)?.id !== jump.id;
  const jumps = node
    .descendantsOfType(shapes.jumps)
    .filter((jump) => (jump.namedChildCount === 0 || isEarly(jump)) && jumpsOut(jump.parent ?? jump, shapes));
  const catches = [
    ...node.descendantsOfType(['catch_clause', 'except_clause']),
    ...code.matchAll(/\.catch\((?!done\))/g),
  ];
  const disarming = code.match(new RegExp(shapes.disarms, 'gm')) ?? [];
  return {
    names: namesOf(node),
    checks: rows.length + (checking.match(shapes.asserts)?.length ?? 0),
    exits: jumps.length + catches.length + conditions.length + disarming.length,
  };
}
