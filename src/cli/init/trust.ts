import type { Repository } from '../../kernel/git/repository.ts';
import { policyAt } from '../../kernel/policy/policy.ts';
import { Project, requireRepository } from '../../kernel/project.ts';
import { findTarget } from '../../kernel/target.ts';
import { chooseTarget, targetAt } from '../../kernel/target-name.ts';
import { describeGrants, distinct, type Granted } from '../../kernel/trust/grants.ts';
import { accept, forgetAccepted } from '../../kernel/trust/record.ts';
import { grantsInForce, grantsOn } from '../../kernel/trust/sources.ts';
import { AssayError } from '../../util/errors.ts';
import { type Reporting, report } from '../ui/output.ts';
import { printable } from '../ui/style.ts';

interface TrustOptions extends Reporting {
  target?: string;
  revoke?: boolean;
}

export async function trust(revision: string | undefined, options: TrustOptions): Promise<void> {
  const project = await Project.open();
  if (options.revoke) {
    forgetAccepted(project);
    return report(options, { accepted: [] }, () => 'Nothing is accepted for this project now.');
  }
  const { target } = options;
  if (target !== undefined) await choose(requireRepository(project), target);
  const sets = revision ? [await grantsAt(requireRepository(project), revision)] : await grantsInForce(project);
  for (const grants of sets) accept(project, grants);
  const accepted = distinct(sets.flat());
  const lands = target ? `Work lands on ${printable(target)}.\n` : '';
  const listed = accepted.length > 0 && `Accepted for this project, on this machine:\n${describeGrants(accepted)}`;
  report(options, { accepted, target }, () => lands + (listed || 'This project asks for nothing of yours.'));
}

async function grantsAt(repository: Repository, revision: string): Promise<Granted[]> {
  const commit = await repository.commit(revision);
  return grantsOn(repository, commit, await policyAt(repository, commit));
}

async function choose(repository: Repository, branch: string): Promise<void> {
  if ((await targetAt(repository, (await findTarget(repository, branch)).localTip)) !== branch) {
    throw new AssayError('no-target', `${branch} has no assay.toml that names it as the target.`, {
      hint: `Commit one there, with target = ${JSON.stringify(branch)}.`,
    });
  }
  chooseTarget(repository, branch);
}
