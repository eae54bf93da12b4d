// Which branch is the target. The checkout may be the very work in doubt, so it is the last to be asked.

import { join } from 'node:path';
import { AssayError, orElse } from '../util/errors.ts';
import { readLineIfPresent, writeAtomically } from '../util/files.ts';
import { shellWord } from '../util/shell.ts';
import type { CommitId, Repository } from './git/repository.ts';
import { readFileAt } from './git/trees.ts';
import { POLICY_FILE, parsePolicy } from './policy/policy.ts';
import { workingPolicy } from './policy/working.ts';

const TRUNKS = ['main', 'master'];
const OTHER_TRUNKS = ['develop', 'trunk'];
const [LOCAL, ORIGIN] = ['refs/heads/', 'refs/remotes/origin/'];

/** `first` are refs whose policies are asked before any other. */
export async function targetName(repository: Repository, first: string[] = []): Promise<string> {
  const settled = await settledTarget(repository, first);
  if (settled) return settled;
  const { target } = workingPolicy(repository.root);
  const { tips, trunks } = await branchesOf(repository);
  // Not in a clone of one branch, which may be anyone's.
  const isOnlyBranch = [...tips.keys()].every((ref) => ref === LOCAL + target);
  if (trunks.includes(target) || isOnlyBranch || (await isUncommitted(repository, POLICY_FILE))) return target;
  throw new AssayError('no-target', `Only this checkout says that "${target}" is the target branch.`, {
    hint: `Work cannot choose its own judge. If it is right, run \`assay trust --target ${shellWord(target)}\`.`,
  });
}

/** The target that is committed on the branch that the user chose, else on the default branch. */
export async function settledTarget(repository: Repository, first: string[] = []): Promise<string | undefined> {
  for (const ref of first) {
    const named = await targetAt(repository, await repository.findCommit(ref));
    if (named) return named;
  }
  const { tips, trunks } = await branchesOf(repository);
  for (const branch of trunks) {
    for (const place of [LOCAL, ORIGIN]) {
      const named = await targetAt(repository, tips.get(place + branch), branch);
      if (named) return named;
    }
  }
  return undefined;
}

/** Kept in the git directory, where no commit can change it. */
export function chooseTarget(repository: Repository, branch: string): void {
  writeAtomically(choicePath(repository), `${branch}\n`);
}

export async function isUncommitted(repository: Repository, ...paths: string[]): Promise<boolean> {
  const status = ['--no-optional-locks', 'status', '--porcelain', '--untracked-files=all', '--ignored', '--'];
  return (await repository.git([...status, ...paths])).text !== '';
}

/** A broken policy is reported by whoever needs it. Until then, it names the branch that it is on. */
export async function targetAt(repository: Repository, commit: CommitId | undefined, ifBroken?: string) {
  const policy = commit && (await readFileAt(repository, commit, POLICY_FILE));
  return orElse(() => policy && parsePolicy(policy).target, ifBroken);
}

async function branchesOf(repository: Repository): Promise<{ tips: Map<string, CommitId>; trunks: string[] }> {
  const { text } = await repository.git(['for-each-ref', '--format=%(refname) %(objectname) %(symref)', LOCAL, ORIGIN]);
  const refs = text.split('\n').map((line) => line.split(' ') as [string, CommitId, string]);
  const tips = new Map(refs.filter(([ref, , link]) => ref && !link).map(([ref, tip]) => [ref, tip]));
  const trunks = [
    readLineIfPresent(choicePath(repository)),
    // Origin's come first: a contributor's branch may be checked out under any name.
    ...TRUNKS.filter((name) => tips.has(ORIGIN + name)),
    refs.find(([ref]) => ref === `${ORIGIN}HEAD`)?.[2].slice(ORIGIN.length),
    ...TRUNKS,
    ...OTHER_TRUNKS,
  ];
  return { tips, trunks: [...new Set(trunks)].flatMap((name) => name || []) };
}

function choicePath({ gitDir }: Repository): string {
  return join(gitDir, 'assay', 'target');
}
