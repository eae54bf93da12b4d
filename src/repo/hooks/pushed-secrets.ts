import type { BlobId, CommitId, Repository } from '../../kernel/git/repository.ts';
import { splitRecords } from '../../kernel/git/run.ts';
import { lfsFileOf } from '../../kernel/git/stored.ts';
import { readBlobs } from '../../kernel/git/trees.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import type { Reason } from '../../kernel/reason.ts';
import { type Blob, scanSecrets } from '../../rules/gates/secrets.ts';
import { falseAlarms } from '../../tasks/false-alarms.ts';

const FILES_AT_ONCE = 100;
const MESSAGE = 'the message';

/** A file as one commit wrote it. */
interface CommittedFile {
  commit: string;
  path: string;
  id: BlobId;
  before?: BlobId;
}

/** Scans every commit, since history is pushed too: a secret that a later commit removed is still sent. */
export async function findPushedSecrets(project: Project, policy: Policy, commits: CommitId[]): Promise<Reason[]> {
  if (commits.length === 0) return [];
  const repository = requireRepository(project);
  const isApproved = falseAlarms(project);
  const input = `${commits.join('\n')}\n`;
  const isHeldout = heldoutPaths(policy);
  const reasons: Reason[] = [];
  const scan = async (commit: string, blob: Blob, allow: string[]) => {
    for (const reason of await scanSecrets([blob], { allow })) {
      if (isApproved(reason, { anywhere: blob.path === MESSAGE })) continue;
      // A reviewer would see it only once it had left this machine.
      const outcome = reason.outcome === 'error' ? 'error' : 'refused';
      const audience = isHeldout(blob.path) ? 'person' : reason.audience;
      reasons.push({ ...reason, outcome, audience, message: `In commit ${commit.slice(0, 8)}, ${reason.message}` });
    }
  };

  const files = await writtenIn(repository, input);
  while (files.length > 0) {
    const some = files.splice(0, FILES_AT_ONCE);
    const ids = some.flatMap(({ id, before }) => [id, before]);
    const contentOf = await readBlobs(repository, ids);
    const read = (id?: BlobId) => lfsFileOf(repository, contentOf(id)) ?? contentOf(id);
    for (const { commit, path, id, before } of some) {
      const blob = { path, content: read(id) ?? Buffer.alloc(0), before: read(before) };
      await scan(commit, blob, policy.gates.allow_secrets);
    }
  }
  const ask = ['log', '-z', '--no-walk=unsorted', '--no-show-signature', '--format=%H%B', '--stdin'];
  for (const record of splitRecords(await repository.git(ask, { input }))) {
    await scan(record, { path: MESSAGE, content: Buffer.from(record.slice(commits[0]?.length)) }, []);
  }
  return reasons;
}

async function writtenIn(repository: Repository, commits: string): Promise<CommittedFile[]> {
  // For a merge, -c lists the files that are as in none of its parents.
  const ask = ['diff-tree', '--stdin', '-r', '-z', '--root', '-c', '--raw', '--no-abbrev', '--no-renames'];
  const records = splitRecords(await repository.git(ask, { input: commits })).reverse();
  const written: CommittedFile[] = [];
  const replaced = new Set<string>();
  let commit = '';
  for (let record = records.pop(); record !== undefined; record = records.pop()) {
    if (!record.startsWith(':')) {
      commit = record;
      continue;
    }
    const path = records.pop() ?? '';
    const fields = record.replace(/^:+/, '').split(' ').slice(0, -1);
    const sides = fields.length / 2;
    const blobAt = (side: number) =>
      /^1[02]0/.test(fields[side] ?? '') ? (fields[sides + side] as BlobId) : undefined;
    const [before, id] = [blobAt(0), blobAt(sides - 1)];
    if (before) replaced.add(commit + before);
    if (id) written.push({ commit, path, id, before });
  }
  // A file that was only moved brings nothing new.
  return written.filter(({ commit, id }) => !replaced.has(commit + id));
}
