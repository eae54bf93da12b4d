import { useState } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import type { AttemptDetail, TaskDetail } from '../../../src/tasks/detail.ts';
import { Badge, toneOf } from '../../ui/badge.tsx';
import { cost, joined, short, span, words } from '../../ui/format.ts';
import { Card, Facts, keyed, Notice, Part } from '../../ui/parts.tsx';
import { Ago, Pre, Sentence } from '../../ui/text.tsx';
import { Heading } from '../page.tsx';
import { Live, useProject } from '../project.tsx';
import { Actions, Approval } from './actions.tsx';
import { Attempt, stateOf } from './attempt.tsx';
import { Receipt } from './receipt.tsx';
import './task.css';

export function TaskPage({ id }: { id: string }) {
  const { pulse } = useProject();
  return (
    <Live<TaskDetail> path={`/tasks/${id}`} version={pulse.seq}>
      {(task) => <Task task={task} />}
    </Live>
  );
}

function Task({ task }: { task: TaskDetail }) {
  const attempts = [...task.attempts, ...task.unjudged].sort((a, b) => a.number - b.number);
  const [chosen, choose] = useState<number>();
  const latest = attempts.at(-1);
  const shown = attempts.find(({ number }) => number === chosen) ?? latest;
  const waiting = task.state === 'needs-approval' ? latest : undefined;
  const about = (
    <>
      <Badge state={task.state} />
      <code>{task.id}</code>
      {cost(task.usage)}
      {task.exam && cost(task.exam.usage) && <span>of which the exam {cost(task.exam.usage)}</span>}
      {task.pull?.url?.startsWith('https://') && (
        <a href={task.pull.url} target="_blank" rel="noreferrer">
          Pull request #{task.pull.number}, {words(task.pull.state).toLowerCase()}
        </a>
      )}
    </>
  );
  return (
    <>
      <Heading title={printable(task.title)} about={about}>
        <Actions task={task} />
      </Heading>
      <Why task={task} />
      {waiting && <Approval key={waiting.number} task={task} attempt={waiting} />}
      <div className="task">
        <div className="stack">
          <Card title="Timeline">
            <ol className="timeline">
              {attempts.map((attempt) => (
                <Moment key={attempt.number} task={task} attempt={attempt} chosen={attempt === shown} choose={choose} />
              ))}
              {task.state !== 'running' && (
                <li className={toneOf(task.state)}>
                  <div>
                    <strong>{joined(words(task.state), task.commit && short(task.commit))}</strong>
                    <span className="small">
                      <Ago time={task.since} />
                    </span>
                  </div>
                </li>
              )}
            </ol>
          </Card>
          {task.commit && <Receipt commit={task.commit} />}
          {shown && <Contract task={task} />}
        </div>
        <div className="stack">
          {shown ? (
            <Attempt key={shown.number} task={task} attempt={shown} reasonsShown={shown === waiting} />
          ) : (
            <Contract task={task} />
          )}
        </div>
      </div>
    </>
  );
}

function Why({ task: { id, state, why, after } }: { task: TaskDetail }) {
  const next: Record<string, string> = {
    queued: `\`assay wave\` works it${after.length > 0 ? `, once ${after.join(' and ')} landed` : ''}.`,
    'needs-answer': `Answer with \`assay task answer ${id} "…"\`.`,
    admitted: why
      ? '`assay wave` looks at it again.'
      : 'It is in the merge queue. If no wave is running, `assay wave` lands it.',
  };
  const text = [why, next[state]].filter(Boolean).join(' ');
  return (
    text && (
      <Notice tone={why ? 'warn' : 'idle'}>
        <Sentence text={text} />
      </Notice>
    )
  );
}

interface MomentProps {
  task: TaskDetail;
  attempt: AttemptDetail;
  chosen: boolean;
  choose(number: number): void;
}

function Moment({ task, attempt, chosen, choose }: MomentProps) {
  const { number, stage, started, ended, usage, approvedBy, returned } = attempt;
  return (
    <li className={toneOf(stateOf(attempt))}>
      <button type="button" aria-pressed={chosen} onClick={() => choose(number)}>
        <span className="inline spread">
          <strong>{joined(`Attempt ${number}`, task.options.stages && stage.toUpperCase())}</strong>
          <Badge state={stateOf(attempt)} />
        </span>
        <span className="small">
          <Ago time={started} />
          {ended && ` · ${joined(span(Date.parse(ended) - Date.parse(started)), cost(usage))}`}
        </span>
        {approvedBy && <span className="small">Approved by {printable(approvedBy)}</span>}
        {returned && <span className="small">The merge queue sent it back</span>}
      </button>
    </li>
  );
}

function Contract({ task: { prompt, notes, options, hasHeldout, attemptsSpent } }: { task: TaskDetail }) {
  const list = (items: string[]) => items.length > 0 && <code>{printable(items.join(', '))}</code>;
  return (
    <Card title="What was asked">
      <div className="padded stack">
        <div>
          <Pre text={prompt} className="prose" />
        </div>
        {keyed(notes).map(([key, note]) => (
          <Part key={key} title="Note">
            <Pre text={note} className="prose" />
          </Part>
        ))}
        <Facts
          rows={{
            Proof: options.proof === 'unchanged' ? 'Behaviour unchanged' : 'A test that failed before',
            'Held out': hasHeldout && 'It has tests of its own',
            Owns: list(options.owns),
            'May edit': list(options.mayEdit),
            After: list(options.after),
            Attempts: `${attemptsSpent} of ${options.attempts} refused`,
          }}
        />
      </div>
    </Card>
  );
}
