import type { Store } from '../../kernel/store.ts';
import { AssayError } from '../../util/errors.ts';
import type { Graph } from '../../util/graph.ts';
import { splitTarget } from '../names.ts';
import type { CallEdge, Linked, ModulePair } from './identity.ts';

export function calleesOf(edges: readonly CallEdge[] = []): string[] {
  return [...new Set(edges.map(({ to }) => splitTarget(to).name))];
}

export function callGraph(nodes: readonly { name: string; calls?: CallEdge[] }[]): Graph<string> {
  return new Map(nodes.map(({ name, calls }) => [name, calleesOf(calls)]));
}

/** Joins a module to the modules that its edges name, as `find` has them. */
export function link(
  store: Store,
  { contract, artifact }: ModulePair,
  edges: CallEdge[] | undefined,
  find: (name: string) => Linked | undefined,
): Linked {
  if (!edges?.length) return { contract, artifact };
  const callees = calleesOf(edges).map((name) => {
    const callee = find(name);
    if (callee) return [name, { contract: callee.contract, artifact: callee.artifact, calls: callee.calls }];
    throw new AssayError('no-callee', `It calls ${name}, which has no admitted artifact.`, {
      hint: `Build or fill ${name} first.`,
      exitCode: 1,
    });
  });
  return { contract, artifact, calls: store.putJson({ edges, callees: Object.fromEntries(callees) }) };
}

export type Named = Linked & { name: string };

/** The module, and every module that a call of it can reach. */
export function closureOf(store: Store, module: Named): Named[] {
  const found = new Map([['', module]]);
  for (const { calls } of found.values()) {
    for (const [name, callee] of Object.entries(calls ? store.getJson(calls).callees : {})) {
      found.set(JSON.stringify([name, callee]), { name, ...callee });
    }
  }
  return [...found.values()];
}
