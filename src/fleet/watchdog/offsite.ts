import { hostname } from 'node:os';
import { sha256 } from '../../kernel/digest.ts';
import { refsUnder } from '../../kernel/git/refs.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import { blobIdOf, type ListedEntry, listTree, withoutPaths } from '../../kernel/git/trees.ts';
import { findPolicyAt, heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import type { TrustedPolicy } from '../../kernel/trust/trusted.ts';
import { pushRefs, remoteUrl } from '../../repo/sync/remote.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { filesOf } from '../../tasks/contract.ts';
import { AssayError, errorCode } from '../../util/errors.ts';
import { withUnixLineEnds } from '../../util/files.ts';
import { BACKUP_REFS, type Backup } from './backup.ts';
import { findSecrets } from './scan.ts';

/** The form of each backup that was last sent. */
const SENT_REFS = 'refs/assay/sent/';

/**
 * Sends each backup that changed as one commit with no history, since history may hold anything.
 * Held-out tests and files with a secret are left out. Returns how many were sent.
 */
export async function sendOffsite(
  project: Project,
  policy: TrustedPolicy,
  remote: string,
  backups: Backup[],
): Promise<number> {
  const repository = requireRepository(project);
  await remoteUrl(repository, remote);
  const sent = await refsUnder(repository, SENT_REFS);
  const clean = new Set<string>();
  const due: [name: string, commit: CommitId][] = [];
  let isHeldout: IsHeldout | undefined;

  for (const { name, commit } of backups) {
    const last = sent.get(name);
    const subject = `Backup of ${commit} for ${remote}`;
    if (last && (await repository.git(['log', '-1', '--format=%s', last])).text === subject) continue;
    if (last) for (const [path, { id }] of await listTree(repository, last)) clean.add(id + path);
    isHeldout ??= await findHeldout(project, policy, backups);
    const files = [...(await listTree(repository, commit))];
    const hidden = new Map(files.filter(isHeldout));
    const unscanned = files.filter(([path, { id }]) => !clean.has(id + path));
    const secrets = await findSecrets(project, policy, unscanned);
    for (const [path, { id }] of files) if (!secrets.has(path)) clean.add(id + path);
    const whole = await repository.treeOf(commit);
    const tree = await withoutPaths(repository, whole, (path) => hidden.has(path) || secrets.has(path));
    due.push([name, await repository.commitTree(tree, [], `${subject}\n`)]);
  }
  if (due.length === 0) return 0;

  // Each clone has a folder of its own on the remote, so it can overwrite only its own backups.
  const folder = `${BACKUP_REFS}${sha256(hostname() + project.id).slice(0, 12)}/`;
  const refspecs = due.map(([name, commit]) => `+${commit}:${folder}${name}`);
  const refusal = await pushRefs(repository, remote, refspecs);
  if (refusal) throw new AssayError('push-refused', `${remote} refused the backups: ${refusal}`);
  const input = due.map(([name, commit]) => `update ${SENT_REFS}${name} ${commit}\n`).join('');
  await repository.git(['update-ref', '--stdin'], { input });
  return due.length;
}

type IsHeldout = (file: [string, ListedEntry]) => boolean;

/** Also by content, since a held-out test may lie in the checkout under any name. */
async function findHeldout(project: Project, policy: Policy, backups: Backup[]): Promise<IsHeldout> {
  const repository = requireRepository(project);
  const ofTasks = new Backlog(project).all().flatMap(({ heldout }) => Object.values(filesOf(project, heldout)));
  const ids = new Set<string>();
  for (const { digest } of ofTasks) {
    const content = project.store.get(digest);
    // Git may fold line ends as it stages a file.
    for (const form of [content, withUnixLineEnds(content)]) ids.add(blobIdOf(repository, form));
  }
  const paths = new Set<string>();
  for (const commit of new Set(backups.map((backup) => backup.commit))) {
    // Unfinished work may hold out more than the target does yet, and its policy may be half written.
    const own = await findPolicyAt(repository, commit).catch((error) => {
      if (errorCode(error) === 'git-failed') throw error;
    });
    const tests = [policy, own ?? policy].map(heldoutPaths);
    for (const [path, { id }] of await listTree(repository, commit)) {
      if (!tests.some((isHeldout) => isHeldout(path))) continue;
      paths.add(path);
      ids.add(id);
    }
  }
  return ([path, { id, size }]) => paths.has(path) || (size > 0 && ids.has(id));
}
