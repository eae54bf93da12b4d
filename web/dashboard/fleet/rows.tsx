import type { ReactNode } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import type { TaskSummary } from '../../../src/tasks/summary.ts';
import { Badge } from '../../ui/badge.tsx';
import { cost, joined, short } from '../../ui/format.ts';
import { Ago } from '../../ui/text.tsx';
import { useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';

interface RowProps {
  task: TaskSummary;
  /** Where the list does not say it already. */
  state?: string;
  note?: string;
  children?: ReactNode;
}

export function TaskRow({ task, state, note, children }: RowProps) {
  const { id } = useProject();
  return (
    <li>
      <a className="row" href={hrefOf(id, 'tasks', task.id)}>
        <span className="what">
          <span className="title clip">{printable(task.title)}</span>
          <span className="small clip">
            <code>{task.id}</code>
            {note && ` · ${printable(note)}`}
          </span>
          {children}
        </span>
        {state && <Badge state={state} />}
        <span className="when small">
          <Ago time={task.since} />
          {cost(task.usage) && <span>{cost(task.usage)}</span>}
        </span>
      </a>
    </li>
  );
}

export function noteOn({
  state,
  commit,
  why,
  codes,
  attemptsSpent,
  attemptsAllowed,
  pull,
  waitsFor,
}: TaskSummary): string {
  if (commit) return joined(short(commit), pull?.number !== undefined && `#${pull.number}`, why);
  if (state !== 'queued') return why ?? (state === 'running' ? '' : codes.join(', '));
  if (waitsFor && waitsFor.on !== 'wave') return waitsFor.why;
  const refused = attemptsSpent > 0 && `${attemptsSpent} of ${attemptsAllowed} attempts refused`;
  return joined(why, refused);
}

export function Rows({ tasks, withState }: { tasks: TaskSummary[]; withState?: boolean }) {
  return (
    <ul className="rows">
      {tasks.map((task) => (
        <TaskRow key={task.id} task={task} state={withState ? task.state : undefined} note={noteOn(task)} />
      ))}
    </ul>
  );
}
