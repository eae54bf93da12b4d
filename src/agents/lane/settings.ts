import { join } from 'node:path';
import type { TreeId } from '../../kernel/git/repository.ts';
import { type ListedEntry, listTree, withContents } from '../../kernel/git/trees.ts';
import { heldoutPaths } from '../../kernel/policy/policy.ts';
import { requireRepository } from '../../kernel/project.ts';
import { follow, readLinks } from '../../rules/gates/symlinks.ts';
import { type Mount, SANDBOX_HOME } from '../../sandbox/grant.ts';
import { writeAtomically } from '../../util/files.ts';
import type { RepositorySettings } from '../adapter.ts';
import type { LaneContext } from '../assignment.ts';
import type { LaneFolder } from './folder.ts';

/** A folder of skills is often a link to another agent's, and each skill in it may be one too. */
const LINKS_IN_LINKS = 2;

/**
 * Gives an agent the base's skills and sub-agents as if they were its user's own. It is never told to read the lane's:
 * with them would come settings that run programs, and whatever an earlier agent wrote there.
 */
export async function mountSettings(
  { project, policy }: LaneContext,
  folder: LaneFolder,
  base: TreeId,
  { home, places, convert }: RepositorySettings,
): Promise<Mount[]> {
  const repository = requireRepository(project);
  const listing = await listTree(repository, base);
  const links = await readLinks(repository, listing);
  const isHeldout = heldoutPaths(policy);
  const filesAt = (path: string, place: string, depth = 0): (ListedEntry & { place: string })[] => {
    const real = depth <= LINKS_IN_LINKS && follow(path, links);
    if (!real) return [];
    return [...listing].flatMap(([found, entry]) => {
      if (!`${found}/`.startsWith(`${real}/`) || isHeldout(found) || entry.mode === 'submodule') return [];
      const inside = place + found.slice(real.length);
      if (inside.split('/').includes('..')) return [];
      return entry.mode === 'link' ? filesAt(found, inside, depth + 1) : { ...entry, place: inside };
    });
  };
  const wanted = Object.entries(places).flatMap(([path, place]) => filesAt(path, place));
  if (wanted.length === 0) return [];
  const source = join(folder.root, 'settings');
  for (const { place, content, mode } of await withContents(repository, wanted)) {
    writeAtomically(join(source, place), convert(place, content), mode === 'executable' ? 0o755 : 0o644);
  }
  return [{ access: 'write', source, target: join(SANDBOX_HOME, home) }];
}
