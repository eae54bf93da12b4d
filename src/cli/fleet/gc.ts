import { collectGarbage } from '../../fleet/gc.ts';
import { recover } from '../../fleet/wave/recover.ts';
import { Project } from '../../kernel/project.ts';
import { plural } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';

export async function gc(options: Reporting): Promise<void> {
  const project = await Project.open();
  await recover(project);
  const removed = await collectGarbage(project);
  const { lanes, snapshots, objects, caches, backups } = removed;
  const counts = [
    plural(lanes, 'lane folder'),
    plural(snapshots, 'snapshot'),
    plural(objects, 'stored object'),
    plural(caches, 'cache'),
    plural(backups, 'old backup'),
  ];
  report(options, { removed }, () => `Removed ${counts.join(', ')}. All unlanded work is kept.`);
}
