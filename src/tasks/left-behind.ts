import type { Repository } from '../kernel/git/repository.ts';
import { targetName } from '../kernel/target-name.ts';
import { shellWord } from '../util/shell.ts';
import type { Task } from './task.ts';

export function branchOf({ id }: Task, attempt: number): string {
  return `assay/${id}-attempt-${attempt}`;
}

/** Says so if a person has committed to the latest attempt's branch, since the attempt would land without that. */
export async function leftBehind(repository: Repository, task: Task): Promise<string | undefined> {
  const branch = branchOf(task, task.attempts.length);
  const tip = await repository.findCommit(`refs/heads/${branch}`);
  const snapshot = task.attempts.at(-1)?.lane?.snapshot;
  if (!tip || !snapshot || (await repository.treeOf(tip)) === snapshot.tree) return undefined;
  // The task itself lands, so that it keeps its receipt and those that come after it go on.
  const [own, target] = [`${branch}-mine`, shellWord(task.target ?? (await targetName(repository)))];
  const land = task.state === 'needs-approval' ? `assay task approve ${task.id}` : 'assay wave';
  return [
    `Your commits on ${branch} are not part of what was judged, and would be left behind.`,
    `Set them aside with \`git branch -m ${branch} ${own}\`, and land the agent's work with \`${land}\`.`,
    `Then \`git rebase --onto ${target} ${snapshot.commit.slice(0, 12)} ${own}\` puts yours on top, for you to judge and merge.`,
  ].join(' ');
}
