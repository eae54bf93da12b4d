import { canonicalJson } from '../../kernel/digest.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import { verifyOwnLog } from '../../kernel/log/verify.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { verifyCommit } from '../../kernel/receipts/commit.ts';
import { trustedKeyring } from '../../kernel/receipts/trust.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { attemptsSpent } from '../../tasks/task.ts';

/** All that a crash must not change. Commit ids, times and the order of landing may differ. */
export async function endStateOf(project: Project): Promise<Record<string, unknown>> {
  const repository = requireRepository(project);
  const keyring = await trustedKeyring(project);
  const commits = (await repository.git(['rev-list', '--min-parents=1', 'main'])).text
    .split('\n')
    .filter(Boolean) as CommitId[];
  const receipts = await Promise.allSettled(commits.map((commit) => verifyCommit(repository, commit, keyring)));
  return {
    tree: await repository.treeOf(await repository.commit('main')),
    tasks: new Backlog(project).all().map((task) => `${task.id} ${task.state}, ${attemptsSpent(task)} refused`),
    commitsWithValidReceipts: receipts
      .map((result) => (result.status === 'fulfilled' ? result.value.predicate.task : 'invalid'))
      .sort(),
    logIsValid: (await verifyOwnLog(project)).valid,
    checkoutIsClean: (await repository.git(['status', '--porcelain'])).text === '',
  };
}

export function differences(a: Record<string, unknown>, b: Record<string, unknown>): string[] {
  return Object.keys(a).filter((name) => canonicalJson(a[name]) !== canonicalJson(b[name]));
}
