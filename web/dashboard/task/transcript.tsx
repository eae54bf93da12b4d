import { useState } from 'react';
import type { TranscriptView } from '../../../src/server/dashboard/views.ts';
import type { AttemptDetail } from '../../../src/tasks/detail.ts';
import { count } from '../../ui/format.ts';
import { Card, keyed } from '../../ui/parts.tsx';
import { More, Pre } from '../../ui/text.tsx';
import { Live } from '../project.tsx';

export function Transcript({ task, attempt: { number, ending } }: { task: string; attempt: AttemptDetail }) {
  const [last, setLast] = useState(200);
  return (
    <Card title="Transcript">
      <Live<TranscriptView> path={`/tasks/${task}/transcript?attempt=${number}&last=${last}`} version={ending?.kind}>
        {(found) => (
          <div className="padded">
            {found.lines.length === 0 && (
              <p className="muted">{ending ? 'There is none.' : 'The agent has said nothing yet.'}</p>
            )}
            <TranscriptLines {...found} showEarlier={() => setLast(last * 5)} />
          </div>
        )}
      </Live>
    </Card>
  );
}

export function TranscriptLines({ lines, earlier, showEarlier }: TranscriptView & { showEarlier?(): void }) {
  const before = count(earlier, 'earlier line');
  return (
    <div className="transcript">
      {earlier > 0 && (showEarlier ? <More onClick={showEarlier}>{before}</More> : <p className="small">{before}</p>)}
      {keyed(lines).map(([index, { time, kind, text }]) => (
        <div key={earlier + index} className={kind}>
          <time dateTime={time}>{new Date(time).toTimeString().slice(0, 8)}</time>
          <div>
            <Pre text={text} />
          </div>
        </div>
      ))}
    </div>
  );
}
