import type { ReactNode } from 'react';
import { describeStrength } from '../../../src/kernel/strength.ts';
import type { AttemptDetail, TaskDetail } from '../../../src/tasks/detail.ts';
import { Badge } from '../../ui/badge.tsx';
import { joined, short } from '../../ui/format.ts';
import { Card, Part } from '../../ui/parts.tsx';
import { Pre } from '../../ui/text.tsx';
import { Checks, describePlace, Reasons, Steps } from '../evidence.tsx';
import { Transcript } from './transcript.tsx';
import { Work } from './work.tsx';

const ENDINGS: Record<string, string> = {
  stalled: 'Assay stopped the agent, which had gone silent.',
  'over-budget': 'Assay stopped the agent, which had used up its budget.',
  interrupted: 'It was cut short.',
};

interface Props {
  task: TaskDetail;
  attempt: AttemptDetail;
  /** What the card at the top of the page shows of it already. */
  shownAbove: { reasons: boolean; diff: boolean };
  /** Stands between its diff and the steps of its verdict. */
  children: ReactNode;
}

export function stateOf({ verdict, approvedBy, ended, ending }: AttemptDetail): string {
  if (approvedBy) return 'approved';
  return verdict ?? (ended ? 'not-judged' : ending ? 'judging' : 'working');
}

export function Attempt({ task, attempt, shownAbove, children }: Props) {
  const { number, agent, model, base, evidence, reasons, returned = [], snapshot } = attempt;
  const findings = shownAbove.reasons ? [] : reasons;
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
      {snapshot && !shownAbove.diff && (
        <Card
          title="Diff"
          className="flush"
          aside={evidence?.strength && <span className="small">{describeStrength(evidence.strength)}</span>}
        >
          <Work task={task.id} attempt={attempt} />
        </Card>
      )}
      {children}
      {evidence && (
        <Card title="Steps of the verdict" aside={<span className="small">{describePlace(evidence)}</span>}>
          <Steps {...evidence} />
        </Card>
      )}
      <Transcript task={task.id} attempt={attempt} />
    </>
  );
}

function Claim({ attempt: { claim, gaveUp, ending, question, answer } }: { attempt: AttemptDetail }) {
  const remark =
    ending && ('message' in ending ? ending.message : 'note' in ending ? ending.note : ENDINGS[ending.kind]);
  const said = [gaveUp, claim].filter(Boolean).join('\n\n');
  return (
    <Part title={gaveUp ? 'The agent gave up' : 'The agent claimed'}>
      {said ? (
        <Pre text={said} brief className="prose claim" />
      ) : (
        <p className="muted">{ending ? 'Nothing.' : 'Nothing yet.'}</p>
      )}
      {remark && <Pre text={remark} brief className="prose muted" />}
      {question && <Pre text={`It asked: ${question}`} brief className="prose" />}
      {answer && <Pre text={`${answer.by} answered: ${answer.text}`} brief className="prose" />}
    </Part>
  );
}
