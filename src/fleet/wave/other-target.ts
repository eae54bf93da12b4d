import { type Project, requireRepository } from '../../kernel/project.ts';
import { targetName } from '../../kernel/target-name.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { AssayError } from '../../util/errors.ts';

/** A task that was made for another target goes to this wave's only once a person retries it. */
export async function failOtherTargets(project: Project, branch: string): Promise<void> {
  const backlog = new Backlog(project);
  const others = [...backlog.inState('queued'), ...backlog.inState('admitted')].filter(
    ({ target = branch, wave, pull }) => target !== branch && !wave && pull?.state !== 'merging',
  );
  if (others.length === 0) return;
  const now = await targetName(requireRepository(project));
  if (now !== branch) {
    throw new AssayError('landing-changed', `The target has changed from ${branch} to ${now} since this wave began.`, {
      hint: 'Nothing is lost. Run `assay wave` again.',
    });
  }
  for (const { id, state, target } of others) {
    const why = `It was made for ${target}, and the target is now ${branch}. \`assay task retry ${id}\` does it there.`;
    backlog.recordIf(state, { type: 'task.failed', task: id, why, target: branch });
  }
}
