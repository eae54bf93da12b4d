// Where grants are read from: a commit, or the user's folder.

import { join } from 'node:path';
import { ignoring } from '../../util/errors.ts';
import { readIfPresent } from '../../util/files.ts';
import type { CommitId, Repository } from '../git/repository.ts';
import { readFileAt } from '../git/trees.ts';
import { findPolicyAt, type Policy } from '../policy/policy.ts';
import { workingPolicy } from '../policy/working.ts';
import type { Project } from '../project.ts';
import { findTarget } from '../target.ts';
import { fileGrants, type Granted, grantsOf, setupFilesOf } from './grants.ts';

/** Of this policy, were it to judge work that starts from this commit. */
export async function grantsOn(repository: Repository, commit: CommitId, policy: Policy): Promise<Granted[]> {
  const ofFiles = setupFilesOf(policy).map(async (file) =>
    fileGrants(file, await readFileAt(repository, commit, file.path)),
  );
  return grantsOf(policy, (await Promise.all(ofFiles)).flat());
}

export function workingGrants({ root }: Project): Granted[] {
  const policy = workingPolicy(root);
  const ofFiles = setupFilesOf(policy).flatMap((file) => fileGrants(file, readIfPresent(join(root, file.path))));
  return grantsOf(policy, ofFiles);
}

/** A set for each policy that a command here would use: the target's for tasks, the folder's for modules and pipelines. */
export async function grantsInForce(project: Project): Promise<Granted[][]> {
  const { repository, root } = project;
  const target = repository && (await findTarget(repository).catch(ignoring('no-target')));
  const sets = [workingGrants(project)];
  if (!repository || !target) return sets;
  for (const tip of new Set([target.tip, target.localTip])) {
    sets.push(await grantsOn(repository, tip, (await findPolicyAt(repository, tip)) ?? workingPolicy(root)));
  }
  return sets;
}
