import { doorTo } from '../../assay.ts';
import { canonicalJson } from '../../kernel/digest.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';

/** All that a crash must not change. Commit ids, times and the order of landing may differ. */
export async function endStateOf(project: Project): Promise<Record<string, unknown>> {
  const repository = requireRepository(project);
  const assay = doorTo(project, { recovers: false });
  const commits = (await repository.git(['rev-list', '--min-parents=1', 'main'])).text.split('\n').filter(Boolean);
  const receipts = await Promise.allSettled(commits.map((commit) => assay.receipts.verify(commit)));
  return {
    tree: await repository.treeOf(await repository.commit('main')),
    tasks: (await assay.tasks.list()).tasks.map((task) => `${task.id} ${task.state}, ${task.attemptsSpent} refused`),
    commitsWithValidReceipts: receipts
      .map((result) => (result.status === 'fulfilled' ? result.value.predicate.task : 'invalid'))
      .sort(),
    logIsValid: (await assay.events.verify()).valid,
    checkoutIsClean: (await repository.git(['status', '--porcelain'])).text === '',
  };
}

export function differences(a: Record<string, unknown>, b: Record<string, unknown>): string[] {
  return Object.keys(a).filter((name) => canonicalJson(a[name]) !== canonicalJson(b[name]));
}
