// A run shows that an old assertion is reached today. These are the additions that could make it idle all the same,
// or only on the day that it would fail.
import { ancestorsOf, applyRewrites, isWithin } from '../../../languages/shared/rewrite.ts';
import { namesIn, type TestShapes } from '../../../languages/shared/shapes.ts';
import type { SyntaxNode } from '../../../languages/syntax.ts';
import { around, type Write, writesIn } from './writes.ts';

const CONSTANT = /=\s*(\d+|\[\]|\{\}|''|""|null|undefined|nil|false|true)$/;
const ALIAS = /=\s*[&*]?[\w$.]+$|\b(require|import)\b/;

/** `added` is all that was put into one old test or helper. `oldNames` are those in the old form of its file. */
export function mayDisarm(added: SyntaxNode[], shapes: TestShapes, oldNames: Set<string>): boolean {
  const isOld = (node: SyntaxNode) => !added.some((each) => isWithin(node, each));
  return added.some((code) => {
    // An escape may hide a name, but in a string it is only data.
    if (shapes.disarms.test(textWithout(code, ['escape_sequence'])) || jumpsOut(code, shapes)) return true;
    const region = around(code, shapes.functions) ?? code.tree.rootNode;
    const mentions = (name: string) => namesIn(region).filter((each) => each.text === name && isOld(each));
    const declarations = (name: string) =>
      writesIn(region, shapes).filter((each) => each.declares && each.name.text === name);
    const isReadLater = (name: string) => readsAfter(code, mentions(name), region, shapes);
    const own = writesIn(code, shapes);
    const isInner = ({ node, declares }: Write) => {
      const scope = ancestorsOf(node.type === 'for_in_statement' ? (node.firstChild ?? node) : node).find(({ type }) =>
        shapes.scopes.test(type),
      );
      // A `var` belongs to the whole function, and so may a function that a block declares.
      const isHoisted = node.parent?.type === 'variable_declaration' || node.type === 'function_declaration';
      const holder = isHoisted ? around(node, shapes.functions) : scope;
      return declares && holder !== undefined && isWithin(holder, code);
    };

    const harms = (write: Write) => {
      const { node, member, declares } = write;
      const name = write.name.text;
      const setting = member && shapes.settings?.exec(member.text);
      if (setting) return oldNames.has(setting[1] ?? '');
      const locals = declarations(name).filter(
        (each) => isInner(each) || around(each.node, shapes.functions)?.id === region.id,
      );
      if (member && (locals.length === 0 || locals.some((each) => ALIAS.test(each.node.text)))) return true;
      const covers = (each: Write) => isWithin(node, around(each.name, shapes.scopes) ?? code);
      if (isInner(write) || own.some((each) => each.name.text === name && isInner(each) && covers(each))) return false;
      if (locals.some((each) => isOld(each.node))) return isReadLater(name);
      if (declares || locals.length > 0) return mentions(name).length > 0;
      // Set-up may reset a variable of the file's own, where no code beside it goes on to read that.
      const isFilesOwn = writesIn(code.tree.rootNode, shapes).some((each) => each.declares && each.name.text === name);
      return !isFilesOwn || (oldNames.has(name) && (!CONSTANT.test(node.text) || mentions(name).length > 0));
    };
    return own.some(harms) || [...code.text.matchAll(shapes.mutates)].some(([, name = '']) => isReadLater(name));
  });
}

export function jumpsOut(code: SyntaxNode, shapes: TestShapes): boolean {
  return code.descendantsOfType(shapes.jumps).some((jump) => {
    const inside = ancestorsOf(jump, code.parent ?? undefined);
    const isOfLoop = /^(break|continue)/.test(jump.type) && jump.namedChildCount === 0;
    const staysIn = inside.some(({ type }) => shapes.functions.test(type) || (isOfLoop && shapes.loops.test(type)));
    return !staysIn && !(inside.length > 0 && shapes.hasFailed?.(jump));
  });
}

/** Whether one of these mentions of a variable may see what `code` leaves in it. */
function readsAfter(code: SyntaxNode, mentions: SyntaxNode[], region: SyntaxNode, shapes: TestShapes): boolean {
  const writes = new Map(writesIn(region, shapes).map((write) => [write.name.id, write]));
  const setsAfresh = (name: SyntaxNode | undefined) => {
    const write = name && writes.get(name.id);
    if (!write || write.member || !/^[^=]*(?<![-+*/|&?%^<>])=/.test(write.node.text)) return false;
    const isBeside = ancestorsOf(write.node).find(({ type }) => shapes.blocks.test(type))?.id === code.parent?.id;
    return isBeside && mentions.filter((each) => isWithin(each, write.node)).length === 1;
  };
  if (mentions.some((each) => around(each, shapes.functions)?.id !== region.id)) return true;
  const later = mentions.find(({ startIndex }) => startIndex >= code.endIndex);
  if (later) return !setsAfresh(later);
  const loop = ancestorsOf(code, region).findLast(({ type }) => shapes.loops.test(type));
  const again = loop && mentions.find((each) => isWithin(each, loop));
  return again !== undefined && !setsAfresh(again);
}

/** Its text, with a space in the place of each part of these types. */
export function textWithout(code: SyntaxNode, types: string[]): string {
  const parts = code.descendantsOfType(types).filter(({ parent }) => !types.includes(parent?.type ?? ''));
  const blanks = parts.map(({ startIndex, endIndex }) => ({
    start: startIndex - code.startIndex,
    end: endIndex - code.startIndex,
    make: () => ' ',
  }));
  return applyRewrites(code.text, blanks);
}
