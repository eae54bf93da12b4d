// An approval is of a code, a place, and the digest of what the change did there. Its words are no part of it.
// The digest is worked out from the trees that were judged, so a stored verdict need not hold one.
import type { Submission } from '../judge/verdict.ts';
import { type Digest, digestOf } from '../kernel/digest.ts';
import type { Repository } from '../kernel/git/repository.ts';
import type { Reason } from '../kernel/reason.ts';
import type { Admission } from './admission.ts';

const CHANGED_LINES = ['-p', '-U0', '--text', '--find-renames', '--output-indicator-old=<', '--output-indicator-new=>'];

/** The reasons against `now`, a change that was replayed, less those that were approved when it was admitted. */
export async function withoutApproved(
  repository: Repository,
  reasons: Reason[],
  now: Submission,
  { submission, approved }: Pick<Admission, 'submission' | 'approved'>,
): Promise<Reason[]> {
  const left: Reason[] = [];
  const isApproved = async ({ code, where = {}, fingerprints }: Reason) => {
    const here = approved
      .map(({ reason }) => reason)
      .filter((old) => old.code === code && old.where?.file === where.file);
    // A false alarm has digests of its own, of the very text that was found.
    if (fingerprints) return here.some((old) => fingerprints.every((each) => old.fingerprints?.includes(each)));
    if (!here.some((old) => old.where?.test === where.test)) return false;
    return (await editDigest(repository, submission, where.file)) === (await editDigest(repository, now, where.file));
  };
  for (const reason of reasons)
    if (reason.outcome !== 'needs-approval' || !(await isApproved(reason))) left.push(reason);
  return left;
}

/**
 * Of the lines that a change takes out of a file and puts in, so it stays the same where the target has changed others.
 * With no file it covers the whole change, wherever its files have moved to.
 */
async function editDigest(repository: Repository, { base, candidate }: Submission, file?: string): Promise<Digest> {
  const { bytes } = await repository.git([
    'diff-tree',
    ...CHANGED_LINES,
    base,
    candidate,
    '--',
    ...(file ? [file] : []),
  ]);
  const isEdit = (line: string) => /^([<>]|(old|new|deleted) (file )?mode )/.test(line);
  const patches = bytes.toString('latin1').split('\ndiff --git ');
  return digestOf(patches.map((patch) => patch.split('\n').filter(isEdit).join('\n')).sort());
}
