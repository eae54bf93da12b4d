// Rows from the top down, each box below all that it needs. The time taken is near linear, so a large run opens at once.
import { inOrder } from '../../src/util/graph.ts';

const GAP = { x: 28, y: 44 };
/** A wider row is wrapped. */
const MOST_IN_A_ROW = 8;
/** Past this many lanes, a long edge runs behind the boxes in its way. */
const MOST_LANES = 3000;

export interface Box {
  id: string;
  needs: string[];
  width: number;
  height: number;
}

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Edge {
  from: string;
  to: string;
  /** Its two boxes, and the lanes between them. */
  through: Rect[];
}

export interface Layout {
  places: Map<string, Rect>;
  edges: Edge[];
  bounds: Rect;
}

/** A box, or a lane: the place kept in a row for the edges of one box that pass through it. */
interface Cell extends Rect {
  row: number;
  above: Cell[];
  /** A box's lanes, from the row below it downward. */
  lanes: Cell[];
}

export function layOut(boxes: Box[]): Layout {
  const rows: Cell[][] = [];
  const cells = assignRows(boxes, rows);
  const links = boxes.flatMap(({ id, needs }) =>
    [...new Set(needs)].flatMap((need) => {
      const [from, to] = [cells.get(need), cells.get(id)];
      return from && to && from !== to ? [{ ids: { from: need, to: id }, from, to }] : [];
    }),
  );
  const spare = { lanes: MOST_LANES };
  const edges = links.map(({ ids, from, to }) => ({
    from: ids.from,
    to: ids.to,
    through: route(from, to, rows, spare),
  }));
  let y = 0;
  for (const row of rows) y += placeRow(row, y) + GAP.y;
  const left = rows.reduce((least, [first]) => Math.min(least, first?.x ?? 0), 0);
  const right = rows.flat().reduce((most, { x, width }) => Math.max(most, x + width), 0);
  return {
    places: cells,
    edges,
    bounds: { x: left, y: 0, width: right - left, height: Math.max(0, y - GAP.y) },
  };
}

function assignRows(boxes: Box[], rows: Cell[][]): Map<string, Cell> {
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const cells = new Map<string, Cell>();
  const firstFree: number[] = [];
  // Boxes on a cycle have no order, and come last.
  for (const id of new Set([...inOrder(new Map(boxes.map(({ id, needs }) => [id, needs]))), ...byId.keys()])) {
    const { needs = [], width = 0, height = 0 } = byId.get(id) ?? {};
    const least = needs.reduce((most, need) => Math.max(most, (cells.get(need)?.row ?? -1) + 1), 0);
    let row = firstFree[least] ?? least;
    while ((rows[row]?.length ?? 0) >= MOST_IN_A_ROW) row++;
    firstFree[least] = row;
    const cell = { x: 0, y: 0, width, height, row, above: [], lanes: [] };
    rows[row] = [...(rows[row] ?? []), cell];
    cells.set(id, cell);
  }
  return cells;
}

function route(from: Cell, to: Cell, rows: Cell[][], spare: { lanes: number }): Cell[] {
  const between = to.row - from.row - 1;
  const fits = between >= 0 && between * 2 <= spare.lanes;
  while (fits && from.lanes.length < between) {
    const above = from.lanes.at(-1) ?? from;
    const lane = { x: 0, y: 0, width: 0, height: 0, row: above.row + 1, above: [above], lanes: [] };
    rows[lane.row]?.push(lane);
    from.lanes.push(lane);
  }
  const lanes = fits ? from.lanes.slice(0, between) : [];
  spare.lanes -= lanes.length;
  if (between >= 0) to.above.push(lanes.at(-1) ?? from);
  return [from, ...lanes, to];
}

const middleOf = ({ x, width }: Rect) => Math.round(x + width / 2);
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);

/** Puts each cell as near as it can be to the middle of what it needs. Returns the row's height. */
function placeRow(row: Cell[], top: number): number {
  const wishes = new Map(row.map((cell) => [cell, mean(cell.above.map(middleOf))]));
  const wishOf = (cell: Cell) => wishes.get(cell) ?? 0;
  row.sort((a, b) => wishOf(a) - wishOf(b));
  let free = -Infinity;
  for (const cell of row) {
    cell.x = Math.max(free, wishOf(cell) - cell.width / 2);
    free = cell.x + cell.width + GAP.x;
  }
  const drift = mean(row.map((cell) => middleOf(cell) - wishOf(cell)));
  const height = row.reduce((most, cell) => Math.max(most, cell.height), 0);
  for (const cell of row) {
    cell.x -= drift;
    cell.height ||= height;
    cell.y = top + (height - cell.height) / 2;
  }
  return height;
}

/** An SVG path, with its arrowhead. */
export function pathOf({ through: [first, ...rest] }: Edge): string {
  if (!first) return '';
  let [x, y] = [middleOf(first), first.y + first.height];
  let path = `M${x} ${y}`;
  for (const cell of rest) {
    const [to, bend] = [middleOf(cell), (y + cell.y) / 2];
    path += `C${x} ${bend - 4} ${to} ${bend - 4} ${to} ${cell.y - 8}`;
    [x, y] = [to, cell.width === 0 ? cell.y + cell.height : cell.y - 1];
    path += `V${y}`;
  }
  return `${path}m-4 -5l4 5l4 -5`;
}
