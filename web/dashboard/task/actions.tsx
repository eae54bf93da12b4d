import { useState } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import type { TaskView } from '../../../src/fleet/task-view.ts';
import type { TaskSummary } from '../../../src/tasks/summary.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Part } from '../../ui/parts.tsx';
import { EditButton } from '../fleet/add.tsx';
import { Rows } from '../fleet/rows.tsx';
import { FormButton } from '../form.tsx';
import { useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';
import { attemptsOf } from './work.tsx';

interface Props {
  task: TaskView;
  primary?: boolean;
}

type Reverting = { revert: TaskSummary; dependents: TaskSummary[] };

/** For the top of its page. A task that needs a person has its buttons beside the evidence. */
export function Actions({ task }: Props) {
  const [reverting, setReverting] = useState<Reverting>();
  const is = (states: RegExp) => !task.need && states.test(task.state);
  return (
    <>
      {is(/queued|running|admitted/) && <CancelButton task={task} />}
      {is(/queued|cancelled/) && <EditButton task={task} />}
      {is(/landed/) && (
        <FormButton
          label="Revert"
          title={`Revert ${task.id}?`}
          verb="Revert it"
          path={`/tasks/${task.id}/revert`}
          onDone={setReverting}
        >
          <p className="muted">
            Assay adds a task that undoes this change, runs the checks, and lands it. No agent runs.
          </p>
        </FormButton>
      )}
      {!is(/running/) && !task.need && attemptsOf(task).length > 0 && <AmendButton task={task} />}
      {is(/cancelled|reverted/) && <RetryButton task={task} />}
      {reverting && <Reverted {...reverting} onClose={() => setReverting(undefined)} />}
    </>
  );
}

function Reverted({ revert, dependents, onClose }: Reverting & { onClose(): void }) {
  return (
    <Dialog title="The revert is on its way" onClose={onClose}>
      <div className="stack">
        <p>
          Follow it as <a href={hrefOf(useProject().id, 'tasks', revert.id)}>{printable(revert.id)}</a>.
        </p>
        {dependents.length > 0 && (
          <Part title="These depend on the reverted task. Those that landed stay, and the others wait">
            <div className="card">
              <Rows tasks={dependents} withState />
            </div>
          </Part>
        )}
      </div>
    </Dialog>
  );
}

export function CancelButton({ task: { id } }: Props) {
  return (
    <FormButton label="Cancel task" title={`Cancel ${id}?`} verb="Cancel it" path={`/tasks/${id}/cancel`}>
      <p className="muted">Its agent stops, and its work is kept. You can retry it later.</p>
    </FormButton>
  );
}

export function RetryButton({ task: { id }, primary }: Props) {
  return (
    <FormButton
      label="Retry"
      primary={primary}
      title={`Retry ${id}`}
      verb="Queue it again"
      path={`/tasks/${id}/retry`}
      bodyOf={(field) => ({ note: field('note') })}
    >
      <p className="muted">It starts again, with fresh attempts and a fresh budget.</p>
      <label className="field">
        Note for the agent (optional)
        <textarea name="note" rows={4} placeholder="The agent gets it in every later attempt." />
      </label>
    </FormButton>
  );
}

export function AmendButton({ task, label = 'Amend' }: Props & { label?: string }) {
  const project = useProject();
  const last = attemptsOf(task).at(-1);
  const hasLanded = task.state === 'landed';
  const again = last?.approvedBy ? ' Your approval was of the present work, so you may be asked again.' : '';
  return (
    <FormButton<TaskSummary>
      label={label}
      title={`Amend ${task.id}`}
      verb={hasLanded ? 'Add the follow-up' : 'Send it back'}
      path={`/tasks/${task.id}/amend`}
      bodyOf={(field) => ({ text: field('text'), attempt: hasLanded ? undefined : last?.number })}
      onDone={({ id }) => id !== task.id && location.assign(hrefOf(project.id, 'tasks', id))}
    >
      <p className="muted">
        {hasLanded
          ? "This adds a follow-up task, whose agent sees this one's prompt and diff."
          : `The agent goes on from its last work, with fresh attempts and a new exam.${again}`}
      </p>
      <label className="field">
        What should change?
        <textarea name="text" rows={4} required />
      </label>
    </FormButton>
  );
}
