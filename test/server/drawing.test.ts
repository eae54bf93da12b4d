import { createPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut, pathOf } from '../../web/graph/layout.ts';
import { readPatch } from '../../web/ui/patch.ts';

const SEEDED = { seed: 7, numRuns: 200 };
const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test('every box has a place of its own, below what it needs, and cycles lose no box or edge', () => {
  const graphs = fc.array(fc.uniqueArray(fc.nat(39), { maxLength: 4 }), { maxLength: 40, size: 'max' });
  const holds = (lists, acyclic) => {
    const needsOf = (needs, id) => needs.filter((need) => (acyclic ? need < id : need !== id && need < lists.length));
    const boxes = lists.map((needs, id) => ({
      id: `${id}`,
      needs: needsOf(needs, id).map(String),
      width: 90 + id,
      height: 40,
    }));
    const { places, edges } = layOut(boxes);
    const rects = boxes.map(({ id }) => places.get(id));
    expect(rects.filter((a) => rects.some((b) => a !== b && overlap(a, b)))).toEqual([]);
    expect(edges.length).toBe(boxes.flatMap(({ needs }) => needs).length);
    expect(edges.filter((edge) => /NaN|Infinity/.test(pathOf(edge)))).toEqual([]);
    if (acyclic) expect(edges.filter(({ from, to }) => places.get(from).y >= places.get(to).y)).toEqual([]);
  };
  fc.assert(fc.property(graphs, fc.boolean(), holds), SEEDED);
});

test('a diff shows every line with its number, even lines that look like its own headers', () => {
  const lines = fc.array(
    fc.constantFrom('a', 'b', '', '-- x', '++ x', 'diff --git a/x b/x', '@@ -1 +1 @@', 'index 1'),
    { minLength: 1 },
  );
  const holds = (before, after) => {
    fc.pre(before.join('\n') !== after.join('\n'));
    const patch = createPatch('f', `${before.join('\n')}\n`, `${after.join('\n')}\n`, '', '', { context: 99 });
    const files = readPatch(`diff --git a/a b/c b/a b/c\n${patch}`);
    expect(files.map(({ path }) => path)).toEqual(['a b/c']);
    const only = (...kinds) => files[0].lines.filter(({ kind }) => kinds.includes(kind));
    expect(only('same', 'added').map(({ number, text }) => [number, text.slice(1)])).toEqual(
      after.map((text, n) => [n + 1, text]),
    );
    expect(only('same', 'removed').map(({ text }) => text.slice(1))).toEqual(before);
  };
  fc.assert(fc.property(lines, lines, holds), SEEDED);
});
