import { openAssay } from '../../assay.ts';
import type { CommitPredicate } from '../../kernel/receipts/commit.ts';
import { predicateType } from '../../kernel/receipts/envelope.ts';
import { impliedDestination } from '../ui/destination.ts';
import { short } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { printable, style } from '../ui/style.ts';
import { renderCommitReceipt } from './receipt-view.ts';

export async function show(target: string, options: Reporting): Promise<void> {
  const { receipts, internal } = await openAssay();
  const read = (await internal.isReceiptFile(target)) ? internal.showReceiptFile : receipts.show;
  const { statement, envelope } = await read(target);
  report(options, { statement, envelope }, () => {
    if (statement.predicateType !== predicateType('commit')) return printable(JSON.stringify(statement, null, 2));
    const subject = statement.subject[0]?.digest ?? {};
    return renderCommitReceipt(subject, statement.predicate as CommitPredicate, envelope.signatures[0]?.keyid);
  });
}

type VerifyOptions = Reporting & { keyring?: string; subject?: string; base?: string };

export async function verify(target: string, options: VerifyOptions): Promise<void> {
  const { receipts, internal } = await openAssay();
  const isFile = options.base === undefined && (await internal.isReceiptFile(target));
  const { keyring, ...found } = await (isFile ? receipts.verifyFile : receipts.verify)(target, options);
  const valid = (what: string) =>
    `${style.green('Valid')}: ${printable(what)}, signed by key ${found.signer} from ${printable(keyring)}.`;
  if (!('commit' in found)) {
    const { subject, ...data } = found;
    const what = subject ?? `the receipt for ${data.statement.subject[0]?.name} (no file was compared)`;
    return report(options, data, () => valid(what));
  }
  const { commit, tree, signer, predicate } = found;
  const details = () => renderCommitReceipt({ gitCommit: commit, gitTree: tree }, predicate, signer);
  report(options, found, () => `${valid(`commit ${short(commit)}`)}\n\n${details()}`);
  // The receipt is genuine, but what it leaves for a reviewer has not been approved.
  if (predicate.verdict === 'needs-approval') process.exitCode = 1;
}

export async function sign(file: string, options: Reporting): Promise<void> {
  const { internal } = await openAssay();
  const signed = await internal.signFile(file, (path, text) => impliedDestination(path).write(text));
  const { receipt, path, version, key } = signed;
  report(options, signed, () => printable(`Signed version ${version} of ${path} with key ${key}, into ${receipt}.`));
}
