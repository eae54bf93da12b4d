import { useState } from 'react';
import type { TaskSummary } from '../../../src/tasks/summary.ts';
import { Icon } from '../../ui/icon.tsx';
import { FormDialog } from '../page.tsx';
import { useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';

const LISTS = [
  ['owns', 'Owns', 'The only paths it may change: a glob on each line'],
  ['may_edit', 'May edit', 'Approved in advance: a glob on each line'],
  ['after', 'After', 'Tasks that land first: an id on each line'],
] as const;

function taskOf(field: (name: string) => string): object {
  const lines = (name: string) =>
    field(name)
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  return {
    prompt: field('prompt'),
    id: field('id') || undefined,
    agent: field('agent') || undefined,
    priority: Number(field('priority')),
    proof: field('refactor') ? 'unchanged' : 'red-green',
    review: field('review') !== '',
    ...Object.fromEntries(LISTS.map(([name]) => [name, lines(name)])),
  };
}

export function AddButton() {
  const project = useProject();
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="button primary" onClick={() => setOpen(true)}>
        <Icon name="plus" />
        New task
      </button>
      {open && (
        <FormDialog<TaskSummary>
          title="New task"
          verb="Add task"
          path="/tasks"
          bodyOf={taskOf}
          onDone={({ id }) => location.assign(hrefOf(project.id, 'tasks', id))}
          onClose={() => setOpen(false)}
        >
          <label className="field">
            What should be done?
            <textarea name="prompt" rows={5} required placeholder="The first line becomes the commit's subject." />
          </label>
          <Options />
        </FormDialog>
      )}
    </>
  );
}

function Options() {
  return (
    <details>
      <summary>Options</summary>
      <div className="fields">
        <label className="field">
          Id
          <input name="id" placeholder="t1, t2, …" autoComplete="off" />
        </label>
        <label className="field">
          Agent
          <input name="agent" placeholder="The policy's" autoComplete="off" />
        </label>
        {LISTS.map(([name, label, help]) => (
          <label key={name} className="field">
            {label}
            <textarea name={name} rows={2} placeholder={help} />
          </label>
        ))}
        <label className="field">
          Priority
          <input name="priority" type="number" placeholder="0. Higher goes first" />
        </label>
      </div>
      <label className="check">
        <input type="checkbox" name="refactor" />
        It is a refactor, and needs no new test
      </label>
      <label className="check">
        <input type="checkbox" name="review" />
        Have a read-only agent review it
      </label>
    </details>
  );
}
