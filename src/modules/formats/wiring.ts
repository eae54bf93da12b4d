import { posix } from 'node:path';
import * as z from 'zod/mini';
import { text } from '../../kernel/policy/values.ts';
import { groupBy } from '../../util/collections.ts';
import { AssayError } from '../../util/errors.ts';
import { decodeText } from '../../util/files.ts';
import { findCycles } from '../../util/graph.ts';
import type { KeyPath } from '../../util/schema-issue.ts';
import { locateKey, parseToml } from '../../util/toml.ts';
import { MODULE_NAME, splitTarget, WIRING_FILE } from '../names.ts';
import type { CallEdge } from '../read/identity.ts';
import { callGraph } from '../read/links.ts';
import { errorOf, reasonOf } from '../reason.ts';
import { annotated } from './annotated.ts';

const node = annotated({
  name: z.string().check(z.regex(MODULE_NAME, 'may hold only letters, digits, - and _')),
  module: text,
});
const field = z.optional(text);
const edge = annotated({
  from: text,
  to: text,
  why: z.optional(z.string()),
  take: field,
  into: field,
  call: z.optional(z.boolean()),
});
export const wiringSchema = annotated({
  node: z._default(z.array(node), () => []),
  edge: z._default(z.array(edge), () => []),
});

export interface WiredNode {
  name: string;
  /** From the workspace's root. */
  folder: string;
  line: number;
  /** The edges along which it may call. */
  calls?: CallEdge[];
}

export type WiredEdge = z.output<typeof edge> & { line: number };

export interface Wiring {
  nodes: WiredNode[];
  edges: WiredEdge[];
}

/** Wiring that cannot be read is refused, as a module's malformed file is. */
export function parseWiring(bytes: Uint8Array): Wiring {
  try {
    return read(bytes);
  } catch (error) {
    throw errorOf(reasonOf(error));
  }
}

function read(bytes: Uint8Array): Wiring {
  const parsed = parseToml(bytes, WIRING_FILE, wiringSchema);
  const source = decodeText(bytes, WIRING_FILE).replaceAll('\r\n', '\n');
  const fault = (path: KeyPath, message: string) =>
    new AssayError('bad-file', `${WIRING_FILE}: ${message}`, { at: locateKey(source, WIRING_FILE, path) });
  const [nodeLine, edgeLine] = [linesOf(source, 'node'), linesOf(source, 'edge')];
  const seen = new Set<string>();
  const nodes = parsed.node.map(({ name, module }, index): WiredNode => {
    const folder = posix.join(module.replaceAll('\\', '/'), '.').replace(/\/$/, '');
    if (seen.has(name)) throw fault(['node', index, 'name'], `two nodes are named "${name}".`);
    if (/^(\/|$|\.\.?(\/|$))/.test(folder)) {
      throw fault(['node', index, 'module'], `"${module}" is not a folder inside the workspace.`);
    }
    seen.add(name);
    return { name, folder, line: nodeLine(index) };
  });
  const edges = parsed.edge.map(({ from, to, why, take, into, call }, index) => {
    if (call && (take ?? into))
      throw fault(['edge', index, 'call'], 'a call passes a whole input, so it has no take or into.');
    return { from, to, why, take, into, call, line: edgeLine(index) };
  });
  return { nodes: withCalls(nodes, edges), edges };
}

function withCalls(nodes: WiredNode[], edges: WiredEdge[]): WiredNode[] {
  const leaving = groupBy(
    edges.filter(({ call }) => call),
    ({ from }) => splitTarget(from).name,
  );
  const callers = nodes.map((node) => {
    const calls = leaving.get(node.name)?.map(({ from, to }) => ({ from: splitTarget(from).op, to }));
    // The order of the edges is no part of what a module was judged with.
    return { ...node, calls: calls?.sort((a, b) => (`${a.to} ${a.from}` < `${b.to} ${b.from}` ? -1 : 1)) };
  });
  const [cycle] = findCycles(callGraph(callers));
  if (!cycle) return callers;
  const onCycle = cycle.flatMap(
    (name, index) => leaving.get(name)?.find(({ to }) => splitTarget(to).name === cycle[index + 1]) ?? [],
  );
  throw new AssayError(
    'call-cycle',
    `${WIRING_FILE}: these modules call each other in a cycle: ${cycle.join(' -> ')}.`,
    {
      at: { file: WIRING_FILE, line: Math.max(...onCycle.map(({ line }) => line)) },
      hint: 'Move what they share into a module that calls none of them.',
    },
  );
}

/** The line of each `[[table]]` header. A list that is written inline has the one line of its key. */
function linesOf(source: string, table: string): (index: number) => number {
  const start = new RegExp(`^\\s*(\\[\\[\\s*["']?${table}["']?\\s*\\]\\]|${table}\\s*=)`);
  const lines = source.split('\n').flatMap((line, index) => (start.test(line) ? [index + 1] : []));
  return (index) => lines[index] ?? lines[0] ?? 1;
}
