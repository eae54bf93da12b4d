import { hostname } from 'node:os';
import { sha256 } from '../../kernel/digest.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import { blobIdOf, editTree, listTree } from '../../kernel/git/trees.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { Backlog } from '../tasks/backlog.ts';
import { filesOf } from '../tasks/contract.ts';
import { BACKUP_REFS, type Backup, refsUnder } from './backup.ts';
import { findSecrets } from './scan.ts';

/** The form of each backup that was last sent. */
const SENT_REFS = 'refs/assay/sent/';

/**
 * Sends each backup that changed as one commit with no history, since history may hold anything.
 * Held-out tests and files with a secret are left out. Returns how many were sent.
 */
export async function sendOffsite(
  project: Project,
  policy: Policy,
  remote: string,
  backups: Backup[],
): Promise<number> {
  const repository = requireRepository(project);
  const sent = await refsUnder(repository, SENT_REFS);
  const heldout = await heldoutBlobs(project, policy, backups);
  const isHeldout = heldoutPaths(policy);
  const clean = new Set<string>();
  const due: [name: string, commit: CommitId][] = [];

  for (const { name, commit } of backups) {
    const last = sent.get(name);
    const subject = `Backup of ${commit} for ${remote}`;
    if (last && (await repository.git(['log', '-1', '--format=%s', last])).text === subject) continue;
    if (last) for (const [path, { id }] of await listTree(repository, last)) clean.add(id + path);
    const files = [...(await listTree(repository, commit))];
    const hidden = files
      .filter(([path, { id, size }]) => isHeldout(path) || (size > 0 && heldout.has(id)))
      .map(([path]) => path);
    const secrets = await findSecrets(
      repository,
      policy,
      files.filter(([path, { id }]) => !clean.has(id + path)),
    );
    for (const [path, { id }] of files) if (!secrets.has(path)) clean.add(id + path);
    const tree = await editTree(
      repository,
      await repository.treeOf(commit),
      [...hidden, ...secrets.keys()].map((path) => [path, undefined]),
    );
    due.push([name, await repository.commitTree(tree, [], `${subject}\n`)]);
  }
  if (due.length === 0) return 0;

  // Each clone has a folder of its own on the remote, so it can overwrite only its own backups.
  const folder = `${BACKUP_REFS}${sha256(hostname() + project.id).slice(0, 12)}/`;
  const refspecs = due.map(([name, commit]) => `+${commit}:${folder}${name}`);
  const quiet = ['push', '--quiet', '--no-follow-tags', '--recurse-submodules=no'];
  await repository.git([...quiet, '--', remote, ...refspecs], { env: { GIT_TERMINAL_PROMPT: '0' } });
  await repository.git(['update-ref', '--stdin'], {
    input: due.map(([name, commit]) => `update ${SENT_REFS}${name} ${commit}\n`).join(''),
  });
  return due.length;
}

/** Found by content, since a held-out test may lie in the checkout under any name. */
async function heldoutBlobs(project: Project, policy: Policy, backups: Backup[]): Promise<Set<string>> {
  const repository = requireRepository(project);
  const ofTasks = new Backlog(project).all().flatMap(({ heldout }) => Object.values(filesOf(project, heldout)));
  const ids = new Set<string>(ofTasks.map(({ digest }) => blobIdOf(repository, project.store.get(digest))));
  const isHeldout = heldoutPaths(policy);
  for (const commit of new Set(backups.map((backup) => backup.commit))) {
    for (const [path, { id }] of await listTree(repository, commit)) if (isHeldout(path)) ids.add(id);
  }
  return ids;
}
