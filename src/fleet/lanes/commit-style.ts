import { MESSAGE_FILE, OUTBOX } from '../../agents/assignment.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';

const EXAMPLES = 10;
const MAX_SUBJECT_LENGTH = 120;

/** Asks a worker for a commit message. A lane has no history, so this shows it the subjects that people wrote last. */
export async function askForMessage(repository: Repository, policy: Policy, base: CommitId): Promise<string> {
  const ask = `Write a commit message for your whole change to ${OUTBOX}/${MESSAGE_FILE}: a subject of at most 72 characters, an empty line, and why the change is made. Add no trailers.`;
  const byPeople = ['--no-merges', '--invert-grep', '--grep=^Assay-Task: ', `-${EXAMPLES}`];
  const withPaths = ['--no-show-signature', '--root', '--no-renames', '--name-only', '-z', '--format=%x00%x00%s'];
  const { text } = await repository.git(['log', ...byPeople, ...withPaths, base, '--']);
  const isHeldout = heldoutPaths(policy);
  const subjects = text.split(/\0\0+/).flatMap((commit) => {
    const [subject, ...paths] = commit.split(/\0\n?/);
    // A subject may say what a held-out test checks.
    return subject && !paths.some(isHeldout) ? `- ${subject.slice(0, MAX_SUBJECT_LENGTH)}` : [];
  });
  return subjects.length > 0 ? `${ask} Follow the style of these recent subjects:\n\n${subjects.join('\n')}` : ask;
}
