import { sha256 } from '../../../kernel/digest.ts';
import { syntaxOf } from '../../../languages/languages.ts';
import { readSyntax } from '../../../languages/outline.ts';
import { flatten, type Stretch } from '../../../languages/shared/item.ts';
import { applyRewrites, partsOf, rewriting } from '../../../languages/shared/rewrite.ts';
import { saltFor } from '../../../languages/shared/salt.ts';
import { around } from './writes.ts';

/** A loop may run a million times. */
const MOST_COUNTED = 2000;
const PLACES = ['statement_block', 'block', 'statement_list'];

export interface Probing {
  /** What has grown, each with the key of its old form. */
  grown: { at: Stretch; key: string }[];
  /** Code that the other form does not have. */
  without: Stretch[];
  /** The file that each probe writes its label to. */
  log: string;
}

/** A file that notes each old statement as it is reached. A statement has the same label in the old and the new form. */
export async function withProbes(path: string, source: string, { grown, without, log }: Probing) {
  const syntax = syntaxOf(path);
  const [shapes, outline] = [await syntax?.shapes?.(), await syntax?.outline()];
  if (!shapes || !outline) return undefined;
  // One runner lets a mock's factory use only names that start so.
  const name = `mock${saltFor(path).word}`;
  return readSyntax(path, source, (root) => {
    const owners = [...grown, ...flatten(outline(root)).reverse()];
    const holds = ([start, end]: Stretch, at: number) => start <= at && at < end;
    const counts = new Map<object, number>();
    const statements = [...root.descendantsOfType(PLACES).flatMap(partsOf), ...(shapes.bare?.(root) ?? [])]
      .filter(
        (node) =>
          !/^(statement_block|block|statement_list|case_clause)$/.test(node.type) &&
          node.firstNamedChild?.type !== 'string',
      )
      .filter((node) => around(node, shapes.functions) && !without.some((at) => holds(at, node.startIndex)))
      .sort((a, b) => a.startIndex - b.startIndex);
    const rewrites = statements.flatMap((node) => {
      const owner = owners.find(({ at }) => holds(at, node.startIndex));
      // A group's own statements only declare tests, and it may gain more.
      if (!owner || ('items' in owner && owner.items) || ('kind' in owner && owner.at[0] === node.startIndex))
        return [];
      counts.set(owner, (counts.get(owner) ?? 0) + 1);
      const label = sha256(`${path} ${owner.key} ${counts.get(owner)}`).slice(-12);
      const before = source.slice(source.lastIndexOf('\n', node.startIndex - 1) + 1, node.startIndex);
      return rewriting(node, (code) =>
        shapes.probe(`${name}("${label}")`, code, node, before.trim() ? undefined : before),
      );
    });
    return shapes.withCounter(applyRewrites(source, rewrites), root, { name, log, most: MOST_COUNTED });
  });
}
