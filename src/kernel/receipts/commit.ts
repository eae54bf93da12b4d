import type { CommitId, Repository, TreeId } from '../git/repository.ts';
import type { LogHead } from '../log/chain.ts';
import { policyAt } from '../policy/policy.ts';
import { type Project, requireRepository } from '../project.ts';
import type { Outcome } from '../reason.ts';
import { VERSION } from '../version.ts';
import { type Envelope, invalidReceipt, openEnvelope, parseEnvelope, requireKind, seal } from './envelope.ts';
import type { Evidence, Waiver } from './evidence.ts';
import type { Keyring } from './keyring.ts';
import { type KeyId, signingKey } from './keys.ts';
import { addToNote, NOTES_REF, readNote } from './notes.ts';

export interface CommitFacts extends Evidence {
  verdict: Outcome;
  /** The commit whose policy and tests judged this one. */
  base: CommitId;
  /** The target's commit whose policy did, where the base is on a feature branch that has another or none. */
  policyFrom?: CommitId;
  /** Which tree the checks ran on: this commit's own, or that of the last commit in its batch. */
  ran: { on: 'own-tree' } | { on: 'batch-tip'; commit: CommitId; tree: TreeId };
  /** What the agent handed in, before it was replayed on `base`; and with stages, the tree that SPEC produced. */
  proposed?: { base: CommitId; tree: TreeId; spec?: TreeId };
  task?: string;
  agent?: { name: string; model?: string };
  approvals: Waiver[];
}

export interface CommitPredicate extends CommitFacts {
  assay: string;
  time: string;
  log: LogHead;
}

export interface VerifiedCommit {
  commit: CommitId;
  tree: TreeId;
  signer: KeyId;
  predicate: CommitPredicate;
}

export async function signCommit(project: Project, commit: CommitId, facts: CommitFacts): Promise<Envelope> {
  const tree = await requireRepository(project).treeOf(commit);
  const stamp = { assay: VERSION, time: new Date().toISOString(), log: project.log.head() };
  const subject = [{ name: 'commit', digest: { gitCommit: commit, gitTree: tree } }];
  const envelope = seal<CommitPredicate>(signingKey(), 'commit', subject, { ...facts, ...stamp });
  await addToNote(project, commit, envelope);
  return envelope;
}

export async function receiptsOf(repository: Repository, commit: CommitId): Promise<string[]> {
  const lines = await readNote(repository, commit);
  if (lines.length > 0) return lines;
  throw invalidReceipt(
    'no-receipt',
    `Commit ${commit.slice(0, 8)} has no receipt.`,
    `A plain clone or fetch brings none. Try \`assay sync\`, or: git fetch origin ${NOTES_REF}:${NOTES_REF}`,
  );
}

/**
 * Holds if any of the commit's receipts does. Otherwise it throws what is wrong with the last.
 * `onto` is the tip that the commit would be merged into.
 */
export async function verifyCommit(
  repository: Repository,
  commit: CommitId,
  keyring: Keyring,
  onto?: CommitId,
): Promise<VerifiedCommit> {
  let failure: unknown;
  for (const line of (await receiptsOf(repository, commit)).reverse()) {
    try {
      const verified = await verifyCommitReceipt(repository, commit, parseEnvelope(line), keyring);
      if (onto) await requireWholeChange(repository, verified.predicate, onto);
      return verified;
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

export async function verifyCommitReceipt(
  repository: Repository,
  commit: CommitId,
  envelope: Envelope,
  keyring: Keyring,
): Promise<VerifiedCommit> {
  const { statement, signer } = openEnvelope(envelope, keyring);
  requireKind(statement, 'commit');
  const predicate = statement.predicate as CommitPredicate;
  const tree = await repository.treeOf(commit);
  requireSubject(statement.subject[0]?.digest ?? {}, commit, tree);
  if (predicate.verdict !== 'admitted' && predicate.verdict !== 'needs-approval')
    throw invalidReceipt('not-admitted', `The receipt is genuine, and its verdict is "${predicate.verdict}".`);
  await requirePolicyMet(repository, commit, predicate);
  return { commit, tree, signer, predicate };
}

function requireSubject({ gitCommit, gitTree }: Record<string, string>, commit: CommitId, tree: TreeId): void {
  if (gitTree !== tree) {
    const message = `The commit's tree ${tree.slice(0, 8)} is not the tree that was judged (${gitTree?.slice(0, 8)}).`;
    throw invalidReceipt('tree-mismatch', message);
  }
  if (gitCommit !== commit) {
    const message = `The receipt is for commit ${gitCommit?.slice(0, 8)}, not ${commit.slice(0, 8)}.`;
    throw invalidReceipt('commit-mismatch', message);
  }
}

/** A receipt covers only what follows its base. Commits between the target and that base would come in unjudged. */
async function requireWholeChange(repository: Repository, predicate: CommitPredicate, onto: CommitId): Promise<void> {
  const hint = 'Bring the branch up to date, and run `assay judge` on it.';
  if (!(await repository.isAncestor(predicate.base, onto))) {
    const message = `The receipt's base ${predicate.base.slice(0, 8)} is not on ${onto.slice(0, 8)}, so it does not cover the whole change.`;
    throw invalidReceipt('base-mismatch', message, hint);
  }
  if ((await policyAt(repository, onto)).digest !== predicate.policy)
    throw invalidReceipt('policy-mismatch', `The commit was not judged by the policy of ${onto.slice(0, 8)}.`, hint);
}

async function requirePolicyMet(repository: Repository, commit: CommitId, predicate: CommitPredicate): Promise<void> {
  if (predicate.base === commit || !(await repository.isAncestor(predicate.base, commit))) {
    const message = `The receipt's base ${predicate.base.slice(0, 8)} is not an ancestor of the commit.`;
    throw invalidReceipt('base-mismatch', message, 'In a shallow clone, fetch more history.');
  }
  const policy = await policyAt(repository, predicate.policyFrom ?? predicate.base);
  if (policy.digest !== predicate.policy)
    throw invalidReceipt('policy-mismatch', "The commit was not judged by its base's policy.");
  const missing = policy.check.find(({ name }) => !predicate.checks.some((check) => check.name === name));
  if (!missing) return;
  const message = `The base's policy requires the check "${missing.name}", which the receipt lacks.`;
  throw invalidReceipt('check-missing', message);
}
