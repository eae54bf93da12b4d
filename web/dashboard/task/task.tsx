import { printable } from '../../../src/cli/ui/printable.ts';
import type { TaskView } from '../../../src/fleet/task-view.ts';
import type { AttemptDetail, TaskDetail } from '../../../src/tasks/detail.ts';
import { Badge, toneOf } from '../../ui/badge.tsx';
import { cost, joined, short, span, words } from '../../ui/format.ts';
import { Card, Facts, keyed, Notice, Part } from '../../ui/parts.tsx';
import { Ago, Pre, Sentence } from '../../ui/text.tsx';
import { headlineOf, Need } from '../inbox/need.tsx';
import { Heading } from '../page.tsx';
import { Live, useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';
import { Actions } from './actions.tsx';
import { Attempt, stateOf } from './attempt.tsx';
import { Exam } from './exam.tsx';
import { Receipt } from './receipt.tsx';
import { attemptsOf } from './work.tsx';
import './task.css';

export function TaskPage({ id, attempt }: { id: string; attempt?: number }) {
  const { pulse } = useProject();
  return (
    <Live<TaskView> path={`/tasks/${id}`} version={pulse.version}>
      {(task) => <Task task={task} chosen={attempt} />}
    </Live>
  );
}

function Task({ task, chosen }: { task: TaskView; chosen: number | undefined }) {
  const project = useProject();
  const attempts = attemptsOf(task);
  const latest = attempts.at(-1);
  const shown = attempts.find(({ number }) => number === chosen) ?? latest;
  const need = shown === latest ? task.need : undefined;
  const isToApprove = need === 'approval' || need === 'dispute';
  const shownAbove = { diff: isToApprove, reasons: isToApprove || need === 'failure' || need === 'error' };
  return (
    <>
      <Heading title={printable(task.title)} about={<About task={task} />}>
        <Actions task={task} />
      </Heading>
      {!task.need && <Why task={task} />}
      {need && (
        <Card title={headlineOf(task)} className="attention warn">
          <Need task={task} />
        </Card>
      )}
      {task.need && !need && (
        <Notice tone="warn">
          This is attempt {shown?.number}. What needs you is{' '}
          <a href={hrefOf(project.id, 'tasks', task.id)}>attempt {latest?.number}</a>.
        </Notice>
      )}
      <div className="task">
        <div className="stack">
          <Timeline task={task} shown={shown} />
          {task.commit && <Receipt commit={task.commit} />}
          <Costs task={task} />
          {shown && <Contract task={task} />}
        </div>
        <div className="stack">
          {shown ? (
            <Attempt key={shown.number} task={task} attempt={shown} shownAbove={shownAbove}>
              {task.exam && <Exam task={task} exam={task.exam} />}
            </Attempt>
          ) : (
            <Contract task={task} />
          )}
        </div>
      </div>
    </>
  );
}

function About({ task: { id, state, usage, onto, follows, pull } }: { task: TaskView }) {
  const project = useProject();
  return (
    <>
      <Badge state={state} />
      <code>{id}</code>
      {printable(joined(cost(usage), onto && `lands on ${onto}`))}
      {follows && <a href={hrefOf(project.id, 'tasks', follows)}>Follows up {follows}</a>}
      {pull?.url?.startsWith('https://') && (
        <a href={pull.url} target="_blank" rel="noreferrer">
          Pull request #{pull.number}, {words(pull.state).toLowerCase()}
        </a>
      )}
    </>
  );
}

function Why({ task: { state, why, waitsFor } }: { task: TaskView }) {
  const { workedBy } = useProject().pulse;
  const next = waitsFor?.on === 'wave' ? workedBy && 'It starts when a lane is free.' : waitsFor?.why;
  const text = [why, next, state === 'admitted' && !why && 'It is in the merge queue.'].filter(Boolean).join(' ');
  return (
    text && (
      <Notice tone={why ? 'warn' : 'idle'}>
        <Sentence text={text} />
      </Notice>
    )
  );
}

function Timeline({ task, shown }: { task: TaskView; shown: AttemptDetail | undefined }) {
  const project = useProject();
  const choose = (number: number) => location.replace(hrefOf(project.id, 'tasks', task.id, number));
  return (
    <Card title="Timeline">
      <ol className="timeline">
        {attemptsOf(task).map((attempt) => (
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
          <Pre text={prompt} brief className="prose" />
        </div>
        {keyed(notes).map(([key, note]) => (
          <Part key={key} title="Note">
            <Pre text={note} brief className="prose" />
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

function Costs({ task: { costs, usage } }: { task: TaskView }) {
  const rows = { Worker: cost(costs.worker), Examiner: cost(costs.examiner), Reviewer: cost(costs.reviewer) };
  return (
    cost(usage) && (
      <Card title="Cost">
        <div className="padded">
          <Facts rows={{ ...rows, 'In all': <strong>{cost(usage)}</strong> }} />
        </div>
      </Card>
    )
  );
}
