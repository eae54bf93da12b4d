import type { ModulePair } from '../read/identity.ts';
import { link } from '../read/links.ts';
import type { ModuleReason } from '../reason.ts';
import { judgeOnce } from '../verify/admit.ts';
import { findNode } from '../workspace.ts';
import { Ledger, type LedgerEntry } from './ledger.ts';
import { type Plan, planLive } from './lineup.ts';
import type { Program } from './program.ts';

/** With no reasons, `plan` has the entry live, unless another is pinned. */
export type Offer = { entry: LedgerEntry; reasons: ModuleReason[]; plan?: Plan };

/** Judges one artifact with the live callees, and asks whether it could go live. It makes nothing live. */
export async function offer(
  program: Program,
  { name, agent, ...pair }: ModulePair & { name: string; agent?: string },
  options?: { pin: boolean },
): Promise<Offer> {
  const { workspace, store, nodes } = program;
  const ledger = new Ledger(workspace);
  const linked = link(store, pair, findNode(workspace, nodes, name).calls, (callee) => ledger.live(callee));
  const entry = await judgeOnce({ name, agent, ...linked }, program);
  if (entry.outcome === 'refused') return { entry, reasons: store.getJson(entry.verdict).reasons };
  const plan = await planLive(program, [entry], options);
  const reasons = plan.held.get(name);
  return reasons ? { entry, reasons } : { entry, reasons: [], plan };
}
