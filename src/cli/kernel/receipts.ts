import { existsSync, realpathSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { Project, requireRepository } from '../../kernel/project.ts';
import {
  type CommitPredicate,
  receiptsOf,
  type VerifiedCommit,
  verifyCommit,
  verifyCommitReceipt,
} from '../../kernel/receipts/commit.ts';
import {
  type Envelope,
  invalidReceipt,
  openEnvelope,
  parseEnvelope,
  predicateType,
  statementIn,
} from '../../kernel/receipts/envelope.ts';
import {
  type FilePredicate,
  fileDigest,
  RECEIPT_SUFFIX,
  requireFileSubject,
  signFile,
} from '../../kernel/receipts/file.ts';
import { type Keyring, keyringAt } from '../../kernel/receipts/keyring.ts';
import { signingKey } from '../../kernel/receipts/keys.ts';
import { trustedKeyring } from '../../kernel/receipts/trust.ts';
import { decodeText, readIfPresent, readNamedFile } from '../../util/files.ts';
import { impliedDestination } from '../ui/destination.ts';
import { short } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { printable, style } from '../ui/style.ts';
import { renderCommitReceipt } from './receipt-view.ts';

interface VerifyOptions extends Reporting {
  keyring?: string;
  subject?: string;
  base?: string;
}

export async function show(target: string, options: Reporting): Promise<void> {
  const project = await Project.open();
  const envelope = (await isFile(project, target))
    ? readEnvelope(receiptPathFor(target))
    : await lastReceipt(project, target);
  const statement = statementIn(envelope);
  report(options, { statement, envelope }, () =>
    statement.predicateType === predicateType('commit')
      ? renderCommitReceipt(
          statement.subject[0]?.digest ?? {},
          statement.predicate as CommitPredicate,
          envelope.signatures[0]?.keyid,
        )
      : printable(JSON.stringify(statement, null, 2)),
  );
}

export async function verify(target: string, options: VerifyOptions): Promise<void> {
  const project = await Project.open();
  if (options.base === undefined && (await isFile(project, target)))
    return verifyFile(project, target, await trustedKeyring(project, options.keyring), options);
  const repository = requireRepository(project);
  const commit = await repository.commit(target);
  const onto = options.base === undefined ? undefined : await repository.commit(options.base);
  const keyring =
    onto && options.keyring === undefined
      ? await keyringAt(repository, onto, short(onto))
      : await trustedKeyring(project, options.keyring);
  reportCommit(await verifyCommit(repository, commit, keyring, onto), keyring, options);
}

export async function sign(file: string, options: Reporting): Promise<void> {
  const project = await Project.open();
  const content = readNamedFile(file);
  const [path, receipt, digest] = [pathInProject(project, file), file + RECEIPT_SUFFIX, fileDigest(content)];
  const earlier = readIfPresent(receipt) && statementIn(readEnvelope(receipt));
  const changed = earlier?.subject[0]?.digest.sha256 !== digest;
  const version = ((earlier?.predicate as FilePredicate | undefined)?.version ?? 0) + (changed ? 1 : 0);
  const key = signingKey();
  impliedDestination(receipt).write(`${JSON.stringify(signFile(key, path, content, version), null, 2)}\n`);
  project.log.append({ type: 'file.signed', path, digest, version, key: key.id });
  report(options, { receipt, path, sha256: digest, version, key: key.id }, () =>
    printable(`Signed version ${version} of ${path} with key ${key.id}, into ${receipt}.`),
  );
}

async function verifyFile(project: Project, target: string, keyring: Keyring, options: VerifyOptions): Promise<void> {
  const receipt = receiptPathFor(target);
  const envelope = readEnvelope(receipt);
  const { statement, signer } = openEnvelope(envelope, keyring);
  if (statement.predicateType === predicateType('commit')) {
    const repository = requireRepository(project);
    const commit = await repository.commit(statement.subject[0]?.digest.gitCommit ?? '');
    return reportCommit(await verifyCommitReceipt(repository, commit, envelope, keyring), keyring, options);
  }
  const isAboutFile = statement.predicateType === predicateType('file');
  const beside = receipt.endsWith(RECEIPT_SUFFIX) ? receipt.slice(0, -RECEIPT_SUFFIX.length) : undefined;
  const subject = options.subject ?? (beside && existsSync(beside) ? beside : undefined);
  const signedPath = statement.subject[0]?.name;
  if (subject) requireFileSubject(statement, subject, readNamedFile(subject));
  else if (isAboutFile)
    throw invalidReceipt(
      'no-subject',
      `The signed file ${signedPath} is not beside its receipt.`,
      'Name it with --subject.',
    );
  if (
    isAboutFile &&
    subject &&
    !options.subject &&
    project.repository &&
    pathInProject(project, subject) !== signedPath
  ) {
    throw invalidReceipt(
      'path-mismatch',
      `The receipt is for ${signedPath}, not ${subject}.`,
      'If the file was moved on purpose, name it with --subject.',
    );
  }
  report(options, { valid: true, signer, statement }, () => {
    const what = subject ?? `the receipt for ${signedPath} (no file was compared)`;
    return `${style.green('Valid')}: ${printable(what)}, signed by key ${signer} from ${printable(keyring.source)}.`;
  });
}

function reportCommit(verified: VerifiedCommit, keyring: Keyring, options: Reporting): void {
  const { commit, tree, signer, predicate } = verified;
  report(options, { valid: true, ...verified }, () =>
    [
      `${style.green('Valid')}: commit ${short(commit)}, signed by key ${signer} from ${printable(keyring.source)}.`,
      renderCommitReceipt({ gitCommit: commit, gitTree: tree }, predicate, signer),
    ].join('\n\n'),
  );
  // The receipt is genuine, but what it leaves for a reviewer has not been approved.
  if (predicate.verdict === 'needs-approval') process.exitCode = 1;
}

/** A revision wins, so that a file named HEAD in a checkout cannot stand in for it. */
async function isFile(project: Project, target: string): Promise<boolean> {
  return (
    Boolean(statSync(target, { throwIfNoEntry: false })?.isFile()) && !(await project.repository?.findCommit(target))
  );
}

async function lastReceipt(project: Project, revision: string): Promise<Envelope> {
  const repository = requireRepository(project);
  return parseEnvelope((await receiptsOf(repository, await repository.commit(revision))).at(-1) ?? '');
}

function receiptPathFor(file: string): string {
  return !file.endsWith(RECEIPT_SUFFIX) && existsSync(file + RECEIPT_SUFFIX) ? file + RECEIPT_SUFFIX : file;
}

function readEnvelope(path: string): Envelope {
  return parseEnvelope(decodeText(readNamedFile(path), path));
}

function pathInProject(project: Project, file: string): string {
  return relative(project.root, realpathSync(file));
}
