import { didYouMean } from '../../util/suggest.ts';
import type { Interface, Operation } from '../formats/interface.ts';
import type { WiredEdge } from '../formats/wiring.ts';
import { splitTarget, WIRING_FILE } from '../names.ts';
import { type ModuleReason, moduleReason } from '../reason.ts';
import { own, stepsOf } from '../values.ts';
import { misfit, type Part, partAt } from './fit.ts';

/** Each node's interface, or undefined where its files could not be read. */
export type Interfaces = ReadonlyMap<string, Interface | undefined>;

export function edgeFaults(edge: WiredEdge, interfaces: Interfaces): ModuleReason[] {
  const fault = (code: string, what: string, hint?: string) =>
    moduleReason(code, `${WIRING_FILE}: the edge from ${edge.from} to ${edge.to} ${what}.`, {
      at: { file: WIRING_FILE, line: edge.line },
      hint,
    });
  const faults: ModuleReason[] = [];
  const [from, to] = [edge.from, edge.to].map((end): Operation | undefined => {
    const { name, op } = splitTarget(end);
    const operations = interfaces.get(name)?.operations;
    if (!interfaces.has(name)) {
      faults.push(fault('missing-module', `names no node "${name}"`, didYouMean(name, [...interfaces.keys()])));
    } else if (operations && op !== undefined && !own(operations, op)) {
      const known = Object.keys(operations);
      const hint = didYouMean(op, known) ?? `It has: ${known.join(', ')}.`;
      faults.push(fault('missing-operation', `names "${op}", which is no operation of ${name}`, hint));
    }
    return op === undefined ? undefined : own(operations, op);
  });
  const why = from && to && whyNot(edge, from, to);
  return why ? [fault('edge-misfit', `cannot fit: ${why}`)] : faults;
}

function whyNot({ take = '', into = '' }: WiredEdge, from: Operation, to: Operation): string | undefined {
  const descend = (root: Part['root'], path: string) =>
    stepsOf(path).reduce<Part | undefined>((part, step) => part && partAt(part, step), { schema: root, root });
  const [given, wanted] = [descend(from.out, take), descend(to.in, into)];
  if (!given) return `the output has no "${take}" to take`;
  if (!wanted) return `the input has no "${into}" to put it into`;
  return misfit(given, wanted);
}
