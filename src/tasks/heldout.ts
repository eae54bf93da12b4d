// A task's held-out tests lie in the store. This finds copies of them that a person has committed.

import { realpathSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Digest } from '../kernel/digest.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import { blobIdOf, listTree, readListed } from '../kernel/git/trees.ts';
import { heldoutPaths, type Policy } from '../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import type { Files } from '../kernel/tree.ts';
import { groupBy } from '../util/collections.ts';
import { AssayError } from '../util/errors.ts';
import { isInside, withUnixLineEnds } from '../util/files.ts';
import { Backlog } from './backlog.ts';
import { filesOf } from './contract.ts';
import type { HeldoutOrigin, Task } from './task.ts';

/** A shorter file turns up anywhere by chance. */
const MIN_GIST_LENGTH = 24;
const WAY_OUT = 'Move it out of the repository, or under heldout/.';
const OPEN = ['queued', 'running', 'needs-answer', 'needs-approval', 'admitted', 'failed'] as const;

interface Copy {
  path: string;
  /** The held-out file's own path. */
  of: string;
  digest: Digest;
}

/** What a formatter leaves alone. */
function gistOf(content: Buffer): string {
  return content.toString('latin1').replace(/[\s'";,]/g, '');
}

/** Finds held-out files where agents would see them: under any name, or reformatted under their own. */
async function copyFinder(project: Project, policy: Policy, commit: CommitId) {
  const repository = requireRepository(project);
  const listing = await listTree(repository, commit);
  const isHidden = heldoutPaths(policy);
  const visible = [...listing.keys()].filter((path) => !isHidden(path));
  const byId = groupBy(visible, (path) => listing.get(path)?.id);
  const byName = groupBy(visible, (path) => basename(path));

  return async (files: Files, folder: string | undefined): Promise<Copy[]> => {
    const names = new Set(Object.keys(files).map((path) => basename(path)));
    const namesakes = await readListed(
      repository,
      listing,
      [...names].flatMap((name) => byName.get(name) ?? []),
    );
    const byGist = groupBy(namesakes, ({ content }) => gistOf(content));
    return Object.entries(files).flatMap(([of, { digest }]) => {
      const content = project.store.get(digest);
      const gist = gistOf(content);
      const alike = [
        ...[content, withUnixLineEnds(content)].flatMap((form) => byId.get(blobIdOf(repository, form)) ?? []),
        ...(byGist.get(gist) ?? []).map(({ path }) => path),
      ];
      const inPlace = folder === undefined ? [] : [join(folder, of)].filter((at) => listing.has(at) && !isHidden(at));
      return [...inPlace, ...(gist.length < MIN_GIST_LENGTH ? [] : alike)].map((path) => ({ path, of, digest }));
    });
  };
}

/** What must be known of a new task's held-out folder to tell a leak later. Throws if agents would see it already. */
export async function originOf(
  project: Project,
  policy: Policy,
  { branch, tips }: { branch: string; tips: CommitId[] },
  { source, files }: { source: string; files: Files },
): Promise<HeldoutOrigin> {
  const real = realpathSync(source);
  const folder = isInside(real, project.root) ? relative(project.root, real) : undefined;
  const shared = new Set<Digest>();
  for (const tip of tips) {
    const copies = await (await copyFinder(project, policy, tip))(files, folder);
    const elsewhere = copies.filter(({ path, of }) => path !== of);
    const isCopied = new Set(elsewhere.map(({ of }) => of)).size === Object.keys(files).length;
    const seen = isCopied
      ? elsewhere[0]
      : copies.find(({ path, of }) => folder !== undefined && path === join(folder, of));
    if (seen) {
      const message = `${seen.path} is committed on ${branch}, so agents would see it.`;
      throw new AssayError('heldout-visible', message, { hint: WAY_OUT });
    }
    for (const { digest } of copies) shared.add(digest);
  }
  return { folder, shared: [...shared] };
}

/** No lane starts on a base that shows an open task's held-out test: the agent could read it, and so could its checks. */
export async function requireHeldOut(project: Project, policy: Policy, base: CommitId): Promise<void> {
  const leak = await findLeak(project, policy, base);
  if (!leak) return;
  const message = `${leak.path} is a held-out test of task ${leak.task}, and is committed where agents would see it.`;
  throw new AssayError('heldout-visible', message, {
    hint: `${WAY_OUT} Or show it with \`assay task promote ${leak.task}\`, or cancel that task.`,
  });
}

/** A copy, in this commit, of a held-out test of an open task or of one of the `others`. */
export async function findLeak(project: Project, policy: Policy, commit: CommitId, others: Task[] = []) {
  const backlog = new Backlog(project);
  const open = [...others, ...OPEN.flatMap((state) => backlog.inState(state))].filter(({ heldout }) => heldout);
  if (open.length === 0) return undefined;
  const findCopies = await copyFinder(project, policy, commit);
  for (const { id, heldout, heldoutOrigin: origin } of open) {
    const copies = await findCopies(filesOf(project, heldout), origin?.folder);
    const suspects = copies.filter(({ path, of, digest }) => (origin ? !origin.shared.includes(digest) : path !== of));
    if (suspects.length === 0) continue;
    // A helper may be held out by one task and given in the open by another.
    const given = backlog.all().flatMap(({ tests }) => Object.values(filesOf(project, tests)));
    const leak = suspects.find((copy) => !given.some(({ digest }) => digest === copy.digest));
    if (leak) return { path: leak.path, task: id };
  }
  return undefined;
}
