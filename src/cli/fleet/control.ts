import { halt, haltOf, resume } from '../../agents/oversight/halt.ts';
import { haltAll, resumeAll } from '../../agents/oversight/halt-all.ts';
import { Project, requireRepository } from '../../kernel/project.ts';
import { describeHalt } from '../tasks/words.ts';
import { type Reporting, report } from '../ui/output.ts';

type HaltOptions = Reporting & { all?: boolean };

async function projectFor({ all }: HaltOptions): Promise<Project | undefined> {
  const project = all ? undefined : await Project.open();
  if (project) requireRepository(project);
  return project;
}

export async function haltWork(options: HaltOptions & { reason?: string }): Promise<void> {
  const project = await projectFor(options);
  if (project) halt(project, options.reason);
  else await haltAll(process.cwd(), options.reason);
  reportHalt(project, options);
}

export async function resumeWork(options: HaltOptions): Promise<void> {
  const project = await projectFor(options);
  if (project) resume(project);
  else await resumeAll(process.cwd());
  if (reportHalt(project, options)) process.exitCode = 1;
}

function reportHalt(project: Project | undefined, options: Reporting): boolean {
  const found = haltOf(project);
  const resumed = 'Resumed. `assay wave` works the backlog.';
  report(options, { halt: found ?? null }, () => (found ? describeHalt(found) : resumed));
  return found !== undefined;
}
