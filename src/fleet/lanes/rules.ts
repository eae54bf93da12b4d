import { basename, dirname } from 'node:path';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { listTree, readListed } from '../../kernel/git/trees.ts';
import { heldoutPaths, type Policy } from '../../kernel/policy/policy.ts';
import { follow, readLinks } from '../../rules/gates/symlinks.ts';
import { matchGlobs } from '../../util/globs.ts';

/** A large repository has more of them than any one task needs. */
const MAX_NESTED_BYTES = 40_000;

type Rules = { title: string; text: string };

/** The `[brief]` files, from the base. CLAUDE.md is often a link to AGENTS.md, so links are followed. */
export async function readRules(repository: Repository, policy: Policy, base: CommitId): Promise<Rules[]> {
  const entries = await listTree(repository, await repository.treeOf(base));
  const [isWanted, isHeldout] = [matchGlobs(policy.brief.files), heldoutPaths(policy)];
  const links = await readLinks(repository, entries);
  const paths = [...entries.keys()]
    .filter((path) => isWanted(path) && !isHeldout(path))
    .flatMap((path) => follow(path, links) ?? [])
    .filter((path) => !isHeldout(path))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  const all: Rules[] = [];
  const named: string[] = [];
  let nestedBytes = 0;
  for (const { path, content } of await readListed(repository, entries, new Set(paths))) {
    const folder = folderOf(path);
    if (folder) nestedBytes += content.length;
    const title = `The project's ${path}${folder ? `, for the files under ${folder}/` : ''}`;
    if (folder && nestedBytes > MAX_NESTED_BYTES) named.push(`- ${path}`);
    else all.push({ title, text: new TextDecoder().decode(content) });
  }
  const intro = 'Before you change a file, read those of these that lie in a folder above it:';
  return named.length > 0 ? [...all, { title: 'More rules', text: `${intro}\n\n${named.join('\n')}` }] : all;
}

/** The folder to which a nested file's rules are confined. */
function folderOf(path: string): string | undefined {
  const folder = dirname(path).replace(/(^|\/)\.claude$/, '');
  return /^(AGENTS|CLAUDE)\.md$/.test(basename(path)) && !['', '.'].includes(folder) ? folder : undefined;
}
