import { initProject } from '../../fleet/init/init.ts';
import { Project, requireRepository } from '../../kernel/project.ts';
import { type Reporting, report } from '../ui/output.ts';

export async function init(options: Reporting): Promise<void> {
  const project = await Project.open();
  requireRepository(project);
  const result = await initProject(project);
  report(options, result, () => result.written.map((path) => `Wrote ${path}.`).join('\n') || 'Nothing to write.');
}
