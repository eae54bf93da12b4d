import { Project, requireRepository } from '../../kernel/project.ts';
import { followLandings } from '../../queue/landings.ts';
import { Backlog } from '../../tasks/backlog.ts';

/** The project here, recovered from any crash, so that no command reports a lane that is not there. */
export async function openFleet(): Promise<{ project: Project; backlog: Backlog }> {
  const project = await Project.open();
  requireRepository(project);
  const backlog = new Backlog(project);
  if (backlog.unsettled().length > 0) await (await import('../../fleet/wave/recover.ts')).recover(project);
  else await followLandings(project);
  return { project, backlog };
}
