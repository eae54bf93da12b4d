import { openAssay } from '../../assay.ts';
import { plural } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';

export async function gc(options: Reporting): Promise<void> {
  const { internal } = await openAssay();
  await internal.recover();
  const removed = await internal.collectGarbage();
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
