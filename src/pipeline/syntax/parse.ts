import { LIMITS } from '../limits.ts';
import type { Program } from './ast.ts';
import { Cursor } from './cursor.ts';
import { parseLongRoot } from './long.ts';
import { parseShortRoot } from './short.ts';
import type { Source } from './source.ts';

/** Reads either form, which the text itself tells apart. Throws InvalidPipeline at the first fault. */
export function parseProgram(source: Source, cursor = new Cursor(source)): Program {
  if (cursor.done) source.fail(0, `${source.file} holds no pipeline.`, 'Start one with §ROOT, or with @pipeline.');
  const isShort = !cursor.sees('§ROOT') && (cursor.sees('@') || cursor.sees('$'));
  const program: Program = { form: isShort ? 'short' : 'long', roots: [] };
  for (let nodes = 0; !cursor.done; ) {
    const root = program.form === 'short' ? parseShortRoot(cursor, nodes) : parseLongRoot(cursor);
    const excess = root.nodes[LIMITS.nodes - nodes];
    if (excess) {
      const message = `A file holds at most ${LIMITS.nodes.toLocaleString('en')} nodes.`;
      source.fail(excess.id.at, message, 'Let one §MAP do the work of many.', 'too-large');
    }
    nodes += root.nodes.length;
    program.roots.push(root);
  }
  return program;
}
