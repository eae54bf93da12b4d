// What goes into a lane's folder, and what comes out of it.

import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { checkOutAlone } from '../../kernel/git/checkout.ts';
import { fillLinked } from '../../kernel/git/linked.ts';
import type { TreeId } from '../../kernel/git/repository.ts';
import { withoutPaths } from '../../kernel/git/trees.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import type { Store } from '../../kernel/store.ts';
import { CLUTTER, type Files, type Tree, writeFiles } from '../../kernel/tree.ts';
import { findEntries, readAllLeft, type UnreadFile } from '../../sandbox/left.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { removeFolder, writeAtomically } from '../../util/files.ts';
import { matchGlobs } from '../../util/globs.ts';
import type { Redactor } from '../../util/redact.ts';
import { isFilled, type LaneFolder } from './folder.ts';
import { findConverted, takeSnapshot } from './snapshot.ts';
import { spareFor } from './spare.ts';
import { chooseWork, findStrays, type LaneWork, usedGit } from './strays.ts';

/** `leaked`: a credential of the agent's was in them, and has been redacted. */
export type KeptFiles = { files: Files; leaked: boolean; unread?: UnreadFile };

type LaneRules = { project: Project; policy: Policy };

/** The only way that a repository's files reach an agent: without held-out tests, and without history. */
export async function fillLane(
  { project, policy }: LaneRules,
  folder: LaneFolder,
  { start, parent }: { start: Tree; parent?: TreeId },
  store: Store,
) {
  await removeFolder(folder.root);
  for (const path of [folder.outbox, folder.layers]) mkdirSync(path, { recursive: true, mode: 0o700 });
  mkdirSync(folder.work);
  if (!start.git) return writeFiles(store, start.files ?? {}, folder.work);
  const repository = requireRepository(project);
  const shown = (tree: TreeId) => withoutPaths(repository, tree, heldoutPaths(policy));
  const tree = await shown(start.git);
  const spare = start.base ? undefined : await spareFor(project.id, repository, tree);
  spare?.take(folder.work);
  await checkOutAlone(repository, tree, folder.work, start.base, parent && (await shown(parent)));
  await fillLinked(repository, { tree, base: start.base, folder: folder.work }, policy.setup.absent);
  writeAtomically(folder.ready, JSON.stringify(await findConverted(repository, folder.work, start.git)));
  void spare?.renew();
}

/** What a lane that began as `start` holds now. Undefined if it has been deleted. */
export async function readWork(
  { project, policy }: LaneRules,
  folder: LaneFolder,
  start: TreeId,
  { isDead }: { isDead: boolean },
): Promise<LaneWork | undefined> {
  if (!isFilled(folder)) return undefined;
  const { work, ready } = folder;
  // An agent can take away the right to read its own folder.
  chmodSync(work, 0o700);
  const repository = requireRepository(project);
  const [isHeldout, isDependency] = [heldoutPaths(policy), matchGlobs(policy.setup.outputs)];
  const converted = JSON.parse(readFileSync(ready, 'utf8') || '[]');
  const read = (root: string) =>
    takeSnapshot(repository, root, start, (path) => isHeldout(path) || isDependency(path), converted);
  const taken = await read(work);
  const strays = isDead && usedGit(work) ? await findStrays(await openSandbox(project, policy), work, read) : [];
  // A folder that went during the walk would read as an agent that deleted everything.
  return isFilled(folder) ? chooseWork(repository, start, taken, strays) : undefined;
}

/** Stores the files of a dead lane that match: all of them, or none. */
export function keepFiles(store: Store, root: string, globs: string[], limit: number, secrets: Redactor): KeptFiles {
  const isWanted = matchGlobs(globs);
  const found = findEntries(root, (path, entry) => CLUTTER.has(entry.name) || (!entry.isDirectory() && isWanted(path)));
  const paths = found.filter((path) => !CLUTTER.has(basename(path)));
  const left = readAllLeft(root, paths, limit);
  if ('why' in left) return { files: {}, leaked: false, unread: left };
  const leaks = new Set(left.filter(({ path, content }) => secrets.finds(`${path}\n${content}`)));
  const files = left.map((file) => {
    const digest = store.put(leaks.has(file) ? secrets.redact(String(file.content)) : file.content);
    return [secrets.redact(file.path), { digest, ...(file.mode === 'executable' && { executable: true }) }];
  });
  return { files: Object.fromEntries(files), leaked: leaks.size > 0 };
}
