import { printable } from '../../../src/cli/ui/printable.ts';
import type { WorkerFacts } from '../../../src/cluster/protocol.ts';
import { joined } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/parts.tsx';

export function Workers({ workers }: { workers: WorkerFacts[] }) {
  const rows = workers.map(({ name, lanes, labels }) => [
    printable(name),
    printable(joined(`${lanes} ${lanes === 1 ? 'lane' : 'lanes'}`, labels.join(', '))),
  ]);
  return (
    <Card title="Workers" total={workers.length}>
      {workers.length > 0 ? (
        <div className="padded">
          <Facts rows={Object.fromEntries(rows)} />
        </div>
      ) : (
        <p className="none">
          None is alive, so the wave waits. <code>assay worker</code> starts one.
        </p>
      )}
    </Card>
  );
}
