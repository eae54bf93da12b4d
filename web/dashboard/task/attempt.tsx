import { useState } from 'react';
import type { TranscriptView } from '../../../src/server/dashboard/views.ts';
import type { ErrorReply } from '../../../src/server/failure.ts';
import type { AttemptDetail, TaskDetail } from '../../../src/tasks/detail.ts';
import { Badge } from '../../ui/badge.tsx';
import { Diff } from '../../ui/diff.tsx';
import { count, joined, short } from '../../ui/format.ts';
import { Card, Part } from '../../ui/parts.tsx';
import { More, Pre } from '../../ui/text.tsx';
import { Checks, describePlace, Reasons, Steps } from '../evidence.tsx';
import { Live } from '../project.tsx';

const ENDINGS: Record<string, string> = {
  stalled: 'It was ended for printing nothing.',
  'over-budget': 'It was ended at its budget.',
  interrupted: 'It was cut short.',
};

interface Props {
  task: TaskDetail;
  attempt: AttemptDetail;
}

export function stateOf({ verdict, approvedBy, ended, ending }: AttemptDetail): string {
  if (approvedBy) return 'approved';
  return verdict ?? (ended ? 'not-judged' : ending ? 'judging' : 'working');
}

export function Attempt({ task, attempt, reasonsShown }: Props & { reasonsShown: boolean }) {
  const { number, agent, model, base, evidence, reasons, returned = [], snapshot } = attempt;
  const findings = reasonsShown ? [] : reasons;
  return (
    <>
      <Card
        title={`Attempt ${number}`}
        aside={<span className="small">{joined(agent, model, `base ${short(base)}`)}</span>}
      >
        <div className="versus">
          <Claim attempt={attempt} />
          <Part title="Assay saw">
            <div>
              <Badge state={stateOf(attempt)} />
            </div>
            {attempt.known && <p>{attempt.known}</p>}
            {evidence && <Checks {...evidence} />}
          </Part>
        </div>
        {findings.length + returned.length > 0 && (
          <div className="padded stack findings">
            <Reasons reasons={findings} />
            {returned.length > 0 && <h3>The merge queue sent it back</h3>}
            <Reasons reasons={returned} />
          </div>
        )}
      </Card>
      {snapshot && (
        <Card title="Diff" className="flush">
          <Live<{ diff: string } | ErrorReply> path={`/tasks/${task.id}/diff?attempt=${number}`} version={snapshot}>
            {(found) => {
              if ('error' in found) return <p className="none">{found.error}</p>;
              return found.diff ? <Diff patch={found.diff} /> : <p className="none">It changed nothing.</p>;
            }}
          </Live>
        </Card>
      )}
      {evidence && (
        <Card title="Steps of the verdict" aside={<span className="small">{describePlace(evidence)}</span>}>
          <Steps {...evidence} />
        </Card>
      )}
      <Transcript task={task} attempt={attempt} />
    </>
  );
}

function Claim({ attempt: { claim, gaveUp, ending } }: { attempt: AttemptDetail }) {
  const remark =
    ending && ('message' in ending ? ending.message : 'note' in ending ? ending.note : ENDINGS[ending.kind]);
  const said = [gaveUp, claim].filter(Boolean).join('\n\n');
  return (
    <Part title={gaveUp ? 'The agent gave up' : 'The agent claimed'}>
      {said ? (
        <Pre text={said} className="prose claim" />
      ) : (
        <p className="muted">{ending ? 'Nothing.' : 'Nothing yet.'}</p>
      )}
      {remark && <Pre text={remark} className="prose muted" />}
    </Part>
  );
}

function Transcript({ task, attempt: { number, ending } }: Props) {
  const [last, setLast] = useState(200);
  return (
    <Card title="Transcript">
      <Live<TranscriptView> path={`/tasks/${task.id}/transcript?attempt=${number}&last=${last}`} version={ending?.kind}>
        {({ earlier, lines }) => (
          <div className="padded transcript">
            {earlier > 0 && <More onClick={() => setLast(last * 5)}>{count(earlier, 'earlier line')}</More>}
            {lines.length === 0 && (
              <p className="muted">{ending ? 'There is none.' : 'The agent has said nothing yet.'}</p>
            )}
            {lines
              .map((line, index) => ({ ...line, key: earlier + index }))
              .map(({ key, time, kind, text }) => (
                <div key={key} className={kind}>
                  <time dateTime={time}>{new Date(time).toTimeString().slice(0, 8)}</time>
                  <div>
                    <Pre text={text} />
                  </div>
                </div>
              ))}
          </div>
        )}
      </Live>
    </Card>
  );
}
