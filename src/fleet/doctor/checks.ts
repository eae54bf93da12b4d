// What doctor asks of the repository: whether its checks could tell good work from bad.
import { join } from 'node:path';
import { checkBaseline } from '../../judge/baseline.ts';
import { runCanary } from '../../judge/canary.ts';
import type { JudgeContext } from '../../judge/verdict.ts';
import { readIfPresent } from '../../kernel/files.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { editTree, readFileAt, writeBlobs } from '../../kernel/git/trees.ts';
import { POLICY_FILE, type Policy } from '../../kernel/policy/policy.ts';
import { findTarget } from '../../kernel/target.ts';
import { failed, ok, type Remark, type Result, warning } from './finding.ts';

/** The target as it would be with the checkout's assay.toml, so that a policy can be tried before it is committed. */
export async function examinePolicy(repository: Repository | undefined, policy: Policy): Promise<Result<CommitId>> {
  if (!repository) return warning('This folder is not in a git repository.', 'Tasks need one.');
  const working = readIfPresent(join(repository.root, POLICY_FILE));
  if (!working) return failed(`This checkout has no ${POLICY_FILE}.`, 'Run `assay init`.');
  if (policy.check.length === 0) {
    return warning(`${POLICY_FILE} has no check. Modules and pipelines need none.`, 'For tasks, add a [[check]].');
  }
  const { branch, tip } = await findTarget(repository, policy.target);
  const committed = await readFileAt(repository, tip, POLICY_FILE);
  // The checkout may have other line ends than the commit.
  const lines = (bytes: Buffer) => bytes.toString().replaceAll('\r\n', '\n');
  if (committed && lines(committed) === lines(working)) return { ...ok(`${POLICY_FILE}, as on ${branch}`), value: tip };
  const [id] = await writeBlobs(repository, [working]);
  const tree = await editTree(repository, await repository.treeOf(tip), [[POLICY_FILE, id && { mode: 'file', id }]]);
  const value = await repository.commitTree(tree, [tip], `Try ${POLICY_FILE}`);
  if (!committed) return { ...ok(`${POLICY_FILE}, which the first task will commit to ${branch}`), value };
  const message = `Your ${POLICY_FILE} is tried here, but tasks are judged by the one on ${branch}.`;
  return { ...warning(message, 'Commit it there to use it.'), value };
}

export async function examineBaseline(base: CommitId, context: JudgeContext): Promise<Remark> {
  const { reasons, failing, checks } = await checkBaseline(base, context);
  if (reasons.length > 0) return { ...failed('No work could be judged against the target as it is.'), reasons };
  const summary = checks
    .map(({ name, kind, passed }) => (kind === 'exit-code' ? `${name}: by exit code` : `${name}: ${passed} passed`))
    .join('; ');
  if (failing.length === 0) return ok(summary);
  return warning(summary, `These fail already, and block nothing:\n${failing.join('\n')}`);
}

export async function examineCanary(base: CommitId, context: JudgeContext): Promise<Remark> {
  const canary = await runCanary(base, context);
  if (canary.status === 'unavailable') return warning('There is no source file to break.');
  const { file } = canary;
  if (canary.status === 'noticed') return ok(`${canary.check} fails when source files such as ${file} are broken`);
  return failed(
    `No check fails when source files such as ${file} are broken in a scratch copy.`,
    'The checks may be testing an installed or built copy, or nothing.',
  );
}
