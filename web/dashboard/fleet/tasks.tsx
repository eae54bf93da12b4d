import { useState } from 'react';
import type { TaskPage } from '../../../src/fleet/views.ts';
import { TASK_STATES } from '../../../src/tasks/task.ts';
import { count, number, words } from '../../ui/format.ts';
import { Heading } from '../page.tsx';
import { Live, useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';
import { AddButton } from './add.tsx';
import { NoTasks } from './fleet.tsx';
import { Rows } from './rows.tsx';

const PAGE = 50;

export function TasksPage({ state }: { state: string | undefined }) {
  const { id, pulse } = useProject();
  const [text, setText] = useState('');
  const [page, setPage] = useState({ of: '', offset: 0 });
  const filter = String(new URLSearchParams({ text, ...(state && { state }) }));
  const offset = page.of === filter ? page.offset : 0;
  const total = Object.values(pulse.counts).reduce((sum, many) => sum + many);
  const chip = (name: string | undefined, label: string, many: number) => (
    <button
      key={label}
      type="button"
      className="chip"
      aria-pressed={name === state}
      onClick={() => location.replace(`${hrefOf(id, 'tasks')}${name ? `?${name}` : ''}`)}
    >
      {label} {number(many)}
    </button>
  );
  return (
    <>
      <Heading title="Tasks" about={`${count(total, 'task')}, newest first`}>
        <AddButton />
      </Heading>
      {total === 0 ? (
        <NoTasks />
      ) : (
        <>
          <div className="inline spread">
            <div className="inline">
              {chip(undefined, 'All', total)}
              {TASK_STATES.filter((name) => pulse.counts[name] > 0 || name === state).map((name) =>
                chip(name, words(name), pulse.counts[name]),
              )}
            </div>
            <input
              type="search"
              aria-label="Search tasks"
              placeholder="Search"
              onChange={(e) => setText(e.target.value)}
            />
          </div>
          <Live<TaskPage> path={`/tasks?${filter}&offset=${offset}`} version={pulse.seq}>
            {(found) => <Page {...found} offset={offset} move={(offset) => setPage({ of: filter, offset })} />}
          </Live>
        </>
      )}
    </>
  );
}

function Page({ tasks, total, offset, move }: TaskPage & { offset: number; move(offset: number): void }) {
  return (
    <>
      <div className="card">
        {tasks.length > 0 ? <Rows tasks={tasks} withState /> : <p className="none">No task matches.</p>}
      </div>
      {(total > PAGE || offset > 0) && (
        <div className="inline spread">
          <button type="button" className="button" disabled={offset === 0} onClick={() => move(offset - PAGE)}>
            Newer
          </button>
          <span className="small">
            {number(offset + 1)} to {number(offset + tasks.length)} of {number(total)}
          </span>
          <button
            type="button"
            className="button"
            disabled={offset + PAGE >= total}
            onClick={() => move(offset + PAGE)}
          >
            Older
          </button>
        </div>
      )}
    </>
  );
}
