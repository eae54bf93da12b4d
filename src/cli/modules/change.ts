import { type Checkout, checkout as writeOut } from '../../modules/ledger/checkout.ts';
import { pin as pinArtifact, unpin as unpinArtifact } from '../../modules/ledger/pin.ts';
import { revoke as revokeArtifact } from '../../modules/ledger/revoke.ts';
import { shortId } from '../../modules/names.ts';
import { promote as promoteFile } from '../../modules/promote.ts';
import { type ScaffoldLanguage, scaffold } from '../../modules/scaffold.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { interruptSignal } from '../interrupt.ts';
import { type Reporting, report } from '../ui/output.ts';
import { indent, printable } from '../ui/style.ts';
import { renderFaults } from './words.ts';

export async function makeNew(name: string, options: Reporting & { language: ScaffoldLanguage }): Promise<void> {
  const made = await scaffold(name, options.language, process.cwd());
  const next = `Next: assay module build && assay module call ${name}.greet '{"name": "world"}'`;
  const words = `Made the module ${name} in ${made.root}:\n${indent(made.files.join('\n'))}\n${next}`;
  report(options, { name, ...made }, () => printable(words));
}

export async function pin(name: string, prefix: string, options: Reporting): Promise<void> {
  const line = await pinArtifact(await openWorkspace(), name, prefix, interruptSignal());
  const artifact = shortId(line.artifact);
  report(options, line, () =>
    line.pinned
      ? `${artifact} is live for ${name}, and stays so until \`assay module unpin ${name}\`.`
      : `${artifact} was not pinned: ${line.verdict === 'admitted' ? 'it may not go live' : `it does not satisfy the contract of ${name}`}.\n${indent(renderFaults(line.reasons))}`,
  );
  if (!line.pinned) process.exitCode = 1;
}

export async function unpin(name: string, options: Reporting): Promise<void> {
  const line = unpinArtifact(await openWorkspace(), name);
  report(options, line, () => `${name} is not pinned. ${shortId(line.artifact)} is live until a build admits another.`);
}

export async function revoke(name: string, prefix: string, options: Reporting & { why: string }): Promise<void> {
  const result = await revokeArtifact(await openWorkspace(), name, prefix, options.why, interruptSignal());
  const { artifact, live, withdrawn, reasons } = result;
  const standing = live ? `${shortId(live)} is live.` : `Nothing is live for ${name} until a build admits other code.`;
  const callers = withdrawn.length > 0 ? `These called it, and have nothing live: ${withdrawn.join(', ')}.` : '';
  const lines = [`${shortId(artifact)} is revoked. ${standing}`, callers, renderFaults(reasons)];
  report(options, result, () => lines.filter(Boolean).join('\n'));
  if (reasons.length > 0) process.exitCode = 2;
}

export async function checkout(name: string, prefix: string | undefined, options: Reporting): Promise<void> {
  const result = await writeOut(await openWorkspace(), name, prefix);
  const hint = `Commit them, or run \`assay module build ${name}\`, which keeps a copy in the ledger.`;
  report(options, result, () => describeCheckout(result, hint));
  if (result.inTheWay.length > 0) process.exitCode = 1;
}

export function describeCheckout({ artifact, folder, changed, inTheWay }: Checkout, hint: string): string {
  const [id, place] = [shortId(artifact), printable(folder)];
  if (inTheWay.length > 0) {
    return `${id} was not written to ${place}, since uncommitted edits are in the way:\n${indent(printable(inTheWay.join('\n')))}\n${hint}`;
  }
  return changed.length > 0 ? `Wrote ${id} to ${place}.` : `${place} holds ${id} already.`;
}

export async function promote(name: string, file: string, options: Reporting): Promise<void> {
  const moved = await promoteFile(await openWorkspace(), name, file);
  const what = moved.merged ? `Moved the cases of ${moved.from} into` : `Moved ${moved.from} to`;
  const words = `${what} ${moved.to}. The contract has changed, so the next build judges ${name} again.`;
  report(options, moved, () => printable(words));
}
