// The commit whose policy judges a push. A clone that lacks it must fetch it, and is never waved through.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { readFileAt } from '../../kernel/git/trees.ts';
import { POLICY_FILE } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { settledTarget, targetName } from '../../kernel/target-name.ts';
import { AssayError } from '../../util/errors.ts';
import { shellWord } from '../../util/shell.ts';
import type { Update } from './branch-rules.ts';
import { LAUNCHER } from './script.ts';

export interface PushRequest {
  /** A remote's name, or an address. */
  remote: string;
  updates: Update[];
}

/** The remote's own target comes first: the local one may hold the very commits that are being pushed. */
export async function trustedTarget(
  project: Project,
  push: PushRequest,
): Promise<{ tip: CommitId; isRemote: boolean } | undefined> {
  const repository = requireRepository(project);
  const { remote, updates } = push;
  const settled = await settledTarget(repository, [`refs/remotes/${remote}/HEAD`, `refs/remotes/${remote}/main`]);
  const askToFetch = async (doubt: unknown) => {
    // The remote's default branch would settle it, without anyone's word.
    await requireFetched(repository, remote, ['HEAD']);
    throw doubt;
  };
  const branch = settled ?? (await targetName(repository).catch(askToFetch));
  const local = `refs/heads/${branch}`;
  const told = updates.find(({ ref }) => ref === local)?.from;
  for (const revision of [...(told ? [told] : []), ...refsFor(remote, branch)]) {
    const tip = await repository.findCommit(revision);
    if (!tip || !(await hasPolicy(repository, tip))) continue;
    // Only the checkout has named this target. The remote's default branch may name another.
    if (!settled) await requireFetched(repository, remote, ['HEAD']);
    return { tip, isRemote: revision !== local };
  }
  if (!(await repository.findCommit(`refs/remotes/${remote}/${branch}`)) && (await usesAssay(project, push)))
    await requireFetched(repository, remote, [local, 'HEAD']);
  return undefined;
}

export async function hasPolicy(repository: Repository, commit: CommitId): Promise<boolean> {
  return (await readFileAt(repository, commit, POLICY_FILE)) !== undefined;
}

function refsFor(remote: string, branch: string): string[] {
  return [`refs/remotes/${remote}/${branch}`, `refs/heads/${branch}`, `refs/remotes/origin/${branch}`];
}

/** A folder of hooks may serve many repositories, and most have nothing to do with Assay. */
async function usesAssay(project: Project, { updates }: PushRequest): Promise<boolean> {
  if (existsSync(join(project.stateDir, LAUNCHER))) return true;
  const repository = requireRepository(project);
  const tips = (await repository.git(['for-each-ref', '--format=%(objectname)', 'refs/remotes/'])).text.split('\n');
  const commits = [...tips, ...updates.flatMap(({ from, to }) => [from, to])].filter(Boolean);
  const input = commits.map((commit) => `${commit}:${POLICY_FILE}\n`).join('');
  return / blob \d+$/m.test((await repository.git(['cat-file', '--batch-check'], { input })).text);
}

/** Throws if the remote has one of these branches, and this clone has never seen it. */
async function requireFetched(repository: Repository, remote: string, refs: string[]): Promise<void> {
  const { text } = await repository.git(['ls-remote', '--symref', '--', remote, ...refs], { interactive: true });
  for (const [, branch = ''] of text.matchAll(/^(?:ref: |\w+\t)refs\/heads\/(\S+)/gm)) {
    const tips = await Promise.all(refsFor(remote, branch).map((ref) => repository.findCommit(ref)));
    if (tips.some(Boolean)) continue;
    const name = nameOf(remote);
    const refspec = shellWord(`${branch}:refs/remotes/${name}/${branch}`);
    throw historyMissing(`This clone lacks ${branch}, whose policy judges a push.`, `git fetch ${name} ${refspec}`);
  }
}

/** For a commit with no known base. In a whole clone it has none; in a shallow one, the base lies past the cut. */
export async function requireWholeHistory(repository: Repository, remote: string, branch: string): Promise<void> {
  if (!(await repository.isShallow())) return;
  const message = `This clone is shallow, and lacks the commit where ${branch} left the target.`;
  throw historyMissing(message, `git fetch --unshallow ${nameOf(remote)}`);
}

/** An address may hold a password. */
function nameOf(remote: string): string {
  return /^\w[\w.-]*$/.test(remote) ? remote : 'origin';
}

function historyMissing(message: string, command: string): AssayError {
  return new AssayError('history-missing', `${message} Assay stopped this push.`, {
    hint: `Run \`${command}\`, and push again.`,
  });
}
