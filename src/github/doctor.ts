import type { Policy } from '../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { type DoctorNote, failed, ok, warning } from '../repo/doctor/finding.ts';
import { accessTo } from './access.ts';
import { GitHubClient } from './client.ts';
import { GitHub } from './github.ts';
import { BRANCH_PREFIX } from './publish.ts';
import { chooseMethod } from './rules.ts';

/** Tries the token on each thing that landing reads. It writes nothing. */
export async function examineGitHub(
  project: Project,
  { land, target }: Policy,
  signal?: AbortSignal,
): Promise<DoctorNote> {
  const access = await accessTo(requireRepository(project), land.remote ?? '');
  const name = `${access.owner}/${access.repo}`;
  const github = await GitHub.open(new GitHubClient(access), signal);
  if (github.isReadOnly)
    return failed(
      `Your token may not write to ${name}.`,
      'It needs to write contents, pull requests and commit statuses.',
    );
  await github.findPull(BRANCH_PREFIX);
  const method = chooseMethod(await github.rules(target), land);
  const { isPartial } = await github.checks(target);
  if (typeof method !== 'string' && land.merge !== 'never')
    return warning(`Assay could open pull requests on ${name}, and not merge them.`, method.why);
  if (!isPartial) return ok(`${name} takes your token (nothing was written)`);
  return warning(
    `Your token cannot read check runs on ${name}, as no fine-grained token can.`,
    "Assay reads Actions' jobs instead, if the token may read Actions. For other checks it goes by GitHub's word on the pull request.",
  );
}
