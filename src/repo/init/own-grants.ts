import type { Repository } from '../../kernel/git/repository.ts';
import { readFileAt } from '../../kernel/git/trees.ts';
import { findPolicyAt, POLICY_FILE } from '../../kernel/policy/policy.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { isUncommitted } from '../../kernel/target-name.ts';
import { fileGrants, type Granted, grantsOf, setupFilesOf } from '../../kernel/trust/grants.ts';
import { accept, unaccepted } from '../../kernel/trust/record.ts';
import { workingGrants } from '../../kernel/trust/sources.ts';
import { AssayError } from '../../util/errors.ts';

/** Accepts the grants that no commit brought. An edit to a clone's policy does not make the rest of it the user's own. */
export async function acceptOwnGrants(project: Project): Promise<{ accepted: Granted[]; unaccepted: Granted[] }> {
  const all = workingGrants(project);
  const brought = all.length > 0 ? await broughtByCommit(requireRepository(project), all) : [];
  const strange = unaccepted(project, brought);
  const accepted = all.filter((each) => !strange.includes(each));
  accept(project, accepted);
  return { accepted, unaccepted: strange };
}

async function broughtByCommit(repository: Repository, all: Granted[]): Promise<Granted[]> {
  const head = await repository.findCommit('HEAD');
  if (!head) return [];
  try {
    // A file that git calls unchanged counts as the checkout has it: a link's content is not in its blob.
    const working = workingPolicy(repository.root);
    const policy = (await isUncommitted(repository, POLICY_FILE)) ? await findPolicyAt(repository, head) : working;
    const brought = policy ? grantsOf(policy) : [];
    for (const file of setupFilesOf(working)) {
      const { path } = file;
      const isEdited = await isUncommitted(repository, path);
      const committed = isEdited ? fileGrants(file, await readFileAt(repository, head, path)) : all;
      brought.push(...committed.filter(({ setting }) => setting.startsWith(`${path} `)));
    }
    const settings = new Set(brought.map(({ setting }) => setting));
    return all.filter(({ setting }) => settings.has(setting));
  } catch (error) {
    // What a broken policy asked for cannot be told.
    if (error instanceof AssayError) return all;
    throw error;
  }
}
