import { existsSync, realpathSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { type Project, requireRepository } from '../kernel/project.ts';
import { receiptsOf, verifyCommit, verifyCommitReceipt } from '../kernel/receipts/commit.ts';
import {
  type Envelope,
  invalidReceipt,
  openEnvelope,
  parseEnvelope,
  predicateType,
  statementIn,
} from '../kernel/receipts/envelope.ts';
import {
  type FilePredicate,
  fileDigest,
  RECEIPT_SUFFIX,
  requireFileSubject,
  signFile,
} from '../kernel/receipts/file.ts';
import { keyringAt } from '../kernel/receipts/keyring.ts';
import { signingKey } from '../kernel/receipts/keys.ts';
import { trustedKeyring } from '../kernel/receipts/trust.ts';
import { decodeText, readIfPresent, readNamedFile } from '../util/files.ts';

export async function show(project: Project, revision: string) {
  const repository = requireRepository(project);
  const envelope = parseEnvelope((await receiptsOf(repository, await repository.commit(revision))).at(-1) ?? '');
  return { statement: statementIn(envelope), envelope };
}

export function showFile(_: Project, file: string) {
  const envelope = readEnvelope(receiptPathFor(file));
  return { statement: statementIn(envelope), envelope };
}

/** `base` is what the commit would be merged into: its keys and policy count. */
export async function verify(project: Project, revision: string, options: { keyring?: string; base?: string } = {}) {
  const repository = requireRepository(project);
  const commit = await repository.commit(revision);
  const onto = options.base === undefined ? undefined : await repository.commit(options.base);
  const keyring =
    onto && options.keyring === undefined
      ? await keyringAt(repository, onto, onto.slice(0, 8))
      : await trustedKeyring(project, options.keyring);
  return { valid: true as const, keyring: keyring.source, ...(await verifyCommit(repository, commit, keyring, onto)) };
}

/** `file` is a receipt, or the file that one lies beside. */
export async function verifyFile(project: Project, file: string, options: { keyring?: string; subject?: string } = {}) {
  const keyring = await trustedKeyring(project, options.keyring);
  const holds = { valid: true as const, keyring: keyring.source };
  const receipt = receiptPathFor(file);
  const envelope = readEnvelope(receipt);
  const { statement, signer } = openEnvelope(envelope, keyring);
  if (statement.predicateType === predicateType('commit')) {
    const repository = requireRepository(project);
    const commit = await repository.commit(statement.subject[0]?.digest.gitCommit ?? '');
    return { ...holds, ...(await verifyCommitReceipt(repository, commit, envelope, keyring)) };
  }
  if (statement.predicateType === predicateType('module')) {
    (await import('../modules/ledger/receipts.ts')).requireUnrevoked(project, statement);
  }
  const beside = receipt.endsWith(RECEIPT_SUFFIX) ? receipt.slice(0, -RECEIPT_SUFFIX.length) : undefined;
  const subject = options.subject ?? (beside && existsSync(beside) ? beside : undefined);
  if (subject) requireFileSubject(statement, subject, readNamedFile(subject));
  if (statement.predicateType === predicateType('file') && !options.subject)
    requireInPlace(project, subject, statement.subject[0]?.name);
  return { ...holds, signer, statement, subject };
}

function requireInPlace(project: Project, file: string | undefined, signed: string | undefined): void {
  const missing = `The signed file ${signed} is not beside its receipt.`;
  if (!file) throw invalidReceipt('no-subject', missing, 'Name it with --subject.');
  if (!project.repository || pathInProject(project, file) === signed) return;
  const hint = 'If the file was moved on purpose, name it with --subject.';
  throw invalidReceipt('path-mismatch', `The receipt is for ${signed}, not ${file}.`, hint);
}

export function sign(project: Project, file: string, write: (path: string, text: string) => void) {
  const content = readNamedFile(file);
  const [path, receipt, digest] = [pathInProject(project, file), file + RECEIPT_SUFFIX, fileDigest(content)];
  const earlier = readIfPresent(receipt) && statementIn(readEnvelope(receipt));
  const changed = earlier?.subject[0]?.digest.sha256 !== digest;
  const version = ((earlier?.predicate as FilePredicate | undefined)?.version ?? 0) + (changed ? 1 : 0);
  const key = signingKey();
  write(receipt, `${JSON.stringify(signFile(key, path, content, version), null, 2)}\n`);
  project.log.append({ type: 'file.signed', path, digest, version, key: key.id });
  return { receipt, path, sha256: digest, version, key: key.id };
}

/** A revision wins, so that a file named HEAD in a checkout cannot stand in for it. */
export async function isFile(project: Project, target: string): Promise<boolean> {
  if (!statSync(target, { throwIfNoEntry: false })?.isFile()) return false;
  return !(await project.repository?.findCommit(target));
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
