import type { Memo } from '../../kernel/memo.ts';
import { VERSION } from '../../kernel/version.ts';
import { didYouMean } from '../../util/suggest.ts';
import type { Interface } from '../formats/interface.ts';
import type { WiredEdge } from '../formats/wiring.ts';
import { splitTarget, WIRING_FILE } from '../names.ts';
import { type ModuleReason, moduleReason } from '../reason.ts';
import { own, show } from '../values.ts';
import type { Fit, Flow } from './fit.ts';

/** Each node's interface, or undefined where its files could not be read. */
export type Interfaces = ReadonlyMap<string, Interface | undefined>;

export interface CheckedEdge {
  edge: WiredEdge;
  /** Only where it is a flow between two operations that could be read. A call is checked as it is made. */
  fit?: Fit;
  faults: ModuleReason[];
}

/** With `memo`, schemas that were compared before load no validator. */
export async function checkEdges(edges: WiredEdge[], interfaces: Interfaces, memo?: Memo): Promise<CheckedEdge[]> {
  const flows = edges.map((edge) => flowOf(edge, interfaces));
  const fits = flows.some(Boolean) ? await fitsOf(flows, memo) : [];
  return edges.map((edge, index) => {
    const fit = fits[index] ?? undefined;
    if (fit?.verdict !== 'broken') return { edge, fit, faults: missingEnds(edge, interfaces) };
    const example = 'example' in fit ? `. ${edge.from} may give ${show(fit.example)}` : '';
    const hint = `Narrow what ${edge.from} gives, or widen what ${edge.to} takes.`;
    return { edge, fit, faults: [edgeFault(edge, 'edge-misfit', `is broken: ${fit.why}${example}`, hint)] };
  });
}

async function fitsOf(flows: (Flow | undefined)[], memo?: Memo): Promise<(Fit | null)[]> {
  const key = { flows, assay: VERSION };
  const known = memo?.get<(Fit | null)[]>(key);
  if (known) return known;
  const { fitOf } = await import('./fit.ts');
  const fits = await Promise.all(flows.map((flow) => (flow ? fitOf(flow) : null)));
  memo?.set(key, fits);
  return fits;
}

function flowOf({ from, to, take, into, call }: WiredEdge, interfaces: Interfaces): Flow | undefined {
  const [giver, taker] = [from, to]
    .map(splitTarget)
    .map(({ name, op = '' }) => own(interfaces.get(name)?.operations, op));
  return giver && taker && !call ? { out: giver.out, in: taker.in, take, into } : undefined;
}

function missingEnds(edge: WiredEdge, interfaces: Interfaces): ModuleReason[] {
  return [edge.from, edge.to].map(splitTarget).flatMap(({ name, op }) => {
    if (!interfaces.has(name)) {
      return edgeFault(edge, 'missing-module', `names no node "${name}"`, didYouMean(name, [...interfaces.keys()]));
    }
    const operations = interfaces.get(name)?.operations;
    if (!operations || op === undefined || own(operations, op)) return [];
    const known = Object.keys(operations);
    const hint = didYouMean(op, known) ?? `It has: ${known.join(', ')}.`;
    return edgeFault(edge, 'missing-operation', `names "${op}", which is no operation of ${name}`, hint);
  });
}

function edgeFault({ from, to, line }: WiredEdge, code: string, what: string, hint?: string): ModuleReason {
  const at = { file: WIRING_FILE, line };
  return moduleReason(code, `${WIRING_FILE}: the edge from ${from} to ${to} ${what}.`, { at, hint });
}
