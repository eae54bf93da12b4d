import type { TaskDetail } from '../../../src/tasks/detail.ts';
import type { TaskSummary } from '../../../src/tasks/summary.ts';
import { type Fields, FormButton } from '../form.tsx';
import { useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';

const LISTS = [
  ['owns', 'owns', 'Owns', 'The only paths it may change: a glob on each line'],
  ['may_edit', 'mayEdit', 'May edit', 'Approved in advance: a glob on each line'],
  ['after', 'after', 'After', 'Tasks that land first: an id on each line'],
] as const;

function taskOf(field: Fields) {
  const lines = (name: string) =>
    field(name)
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  return {
    prompt: field('prompt'),
    id: field('id') || undefined,
    agent: field('agent') || undefined,
    onto: field('onto') || undefined,
    priority: Number(field('priority')),
    proof: field('refactor') ? 'unchanged' : 'red-green',
    review: field('review') !== '',
    ...Object.fromEntries(LISTS.map(([name]) => [name, lines(name)])),
  };
}

export function AddButton() {
  const project = useProject();
  return (
    <FormButton<TaskSummary>
      label="New task"
      icon="plus"
      primary
      title="New task"
      verb="Add task"
      path="/tasks"
      bodyOf={taskOf}
      onDone={({ id }) => location.assign(hrefOf(project.id, 'tasks', id))}
    >
      <TaskFields />
    </FormButton>
  );
}

export function EditButton({ task }: { task: TaskDetail }) {
  // An edit alone would leave a failed task in the inbox, as if nothing had happened.
  const retry = task.state === 'failed';
  const editOf = (field: Fields) => {
    const edit = taskOf(field);
    // The form trims what it sends, and a changed prompt would start the work afresh.
    const prompt = edit.prompt === task.prompt.replaceAll('\r\n', '\n').trim() ? undefined : edit.prompt;
    return { ...edit, prompt, retry, clear: ['agent', 'onto'].filter((name) => !field(name)) };
  };
  return (
    <FormButton
      label={retry ? 'Edit and retry' : 'Edit'}
      title={`Edit ${task.id}`}
      verb={retry ? 'Save and retry' : 'Save'}
      path={`/tasks/${task.id}/edit`}
      basis={task.since}
      bodyOf={editOf}
    >
      <TaskFields task={task} />
    </FormButton>
  );
}

function TaskFields({ task }: { task?: TaskDetail }) {
  const options = task?.options;
  return (
    <>
      <label className="field">
        What should be done?
        <textarea
          name="prompt"
          rows={5}
          required
          defaultValue={task?.prompt}
          placeholder="The first line is its title."
        />
      </label>
      <details open={task !== undefined}>
        <summary>Options</summary>
        <div className="fields">
          {!task && (
            <label className="field">
              Id
              <input name="id" placeholder="t1, t2, …" autoComplete="off" />
            </label>
          )}
          <label className="field">
            Agent
            <input name="agent" defaultValue={options?.agent} placeholder="As in assay.toml" autoComplete="off" />
          </label>
          <label className="field">
            Branch to land on
            <input name="onto" defaultValue={options?.onto} placeholder="As in assay.toml" autoComplete="off" />
          </label>
          <label className="field">
            Priority
            <input name="priority" type="number" defaultValue={options?.priority} placeholder="0. Higher goes first" />
          </label>
          {LISTS.map(([name, option, label, help]) => (
            <label key={name} className="field">
              {label}
              <textarea name={name} rows={2} defaultValue={options?.[option].join('\n')} placeholder={help} />
            </label>
          ))}
        </div>
        <label className="check">
          <input type="checkbox" name="refactor" defaultChecked={options?.proof === 'unchanged'} />
          It is a refactor, and needs no new test
        </label>
        <label className="check">
          <input type="checkbox" name="review" defaultChecked={options?.review} />
          Have another agent review it
        </label>
      </details>
    </>
  );
}
