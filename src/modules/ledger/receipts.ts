import { existsSync } from 'node:fs';
import type { Project } from '../../kernel/project.ts';
import { invalidReceipt, type Statement } from '../../kernel/receipts/envelope.ts';
import type { ModulePredicate } from '../verify/admit.ts';
import { findRevocation, revokedReason } from './ledger.ts';

/** A module's receipt stops holding here once its artifact is revoked, or one that it was judged with. */
export function requireUnrevoked(project: Project, statement: Statement): void {
  // To verify a receipt in a folder that has no log must not begin one.
  if (!existsSync(project.stateDir)) return;
  const predicate = statement.predicate as ModulePredicate;
  for (const { module, artifact } of [predicate, ...(predicate.calls ?? [])]) {
    const revoked = findRevocation(project.log, module, artifact.replace(/^a-/, ''));
    if (revoked) throw invalidReceipt('revoked', revokedReason(revoked).message);
  }
}
