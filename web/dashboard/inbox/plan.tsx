import { printable } from '../../../src/cli/ui/printable.ts';
import type { PlanView } from '../../../src/fleet/plan/decide.ts';
import type { Planning } from '../../../src/server/dashboard/planner.ts';
import type { NewTask } from '../../../src/tasks/add.ts';
import { titleOf } from '../../../src/tasks/task.ts';
import { count, joined } from '../../ui/format.ts';
import { keyed, Notice, Problem } from '../../ui/parts.tsx';
import { Pre } from '../../ui/text.tsx';
import { FormButton, PostButton } from '../form.tsx';
import { Decision, Item } from './item.tsx';

const titleOfGoal = (goal: string) => printable(titleOf({ prompt: goal }));

export function PlanButton({ label = 'Plan a goal', goal }: { label?: string; goal?: string }) {
  return (
    <FormButton
      label={label}
      title="Plan a goal"
      verb="Make a plan"
      path="/planner/start"
      bodyOf={(field) => ({ goal: field('goal') })}
    >
      <p className="muted">
        An agent reads the project and splits the goal into tasks. None is added until you accept.
      </p>
      <label className="field">
        What is the goal?
        <textarea name="goal" rows={4} required defaultValue={goal} />
      </label>
    </FormButton>
  );
}

export function Planner({ goal, failure }: Planning) {
  if (!failure) {
    return (
      <Notice tone="busy" action={<PostButton label="Stop planning" path="/planner/stop" />}>
        <strong>Planning:</strong> {titleOfGoal(goal)}
      </Notice>
    );
  }
  const choices = (
    <>
      <PlanButton label="Plan again" goal={goal} />
      <PostButton label="Dismiss" path="/planner/stop" />
    </>
  );
  return (
    <Item kind="No plan" state="failed" title={titleOfGoal(goal)}>
      <Decision choices={choices}>
        <Problem {...failure} />
      </Decision>
    </Item>
  );
}

export function Plan({ id, goal, onto, time, text, digest, planned, fault }: PlanView) {
  const path = `/plans/${id}`;
  const choices = (
    <>
      {!fault && (
        <PostButton
          label={`Accept ${count(planned.length, 'task')}`}
          icon="good"
          primary
          path={`${path}/accept`}
          body={{ digest }}
        />
      )}
      <FormButton
        label="Edit the plan"
        title="Edit the plan"
        wide
        verb="Save"
        path={`${path}/edit`}
        basis={digest}
        bodyOf={(field) => ({ text: `${field('text')}\n` })}
      >
        <label className="field">
          One [[task]] table for each task, as in a backlog file
          <textarea name="text" className="source" rows={20} required spellCheck={false} defaultValue={text} />
        </label>
      </FormButton>
      <FormButton label="Discard" title="Discard the plan?" verb="Discard it" path={`${path}/discard`}>
        <p className="muted">No task is added.</p>
      </FormButton>
    </>
  );
  return (
    <Item kind="Plan" title={titleOfGoal(goal)} about={onto && <span>lands on {printable(onto)}</span>} since={time}>
      <Decision choices={choices} hint="Its tasks join the queue once you accept.">
        {fault && <Problem error={fault} />}
        <ol className="planned">
          {keyed(planned).map(([key, task]) => (
            <Planned key={key} {...task} />
          ))}
        </ol>
      </Decision>
    </Item>
  );
}

/** All of it, since a person is asked to accept it. */
function Planned({ id, prompt, ...options }: NewTask) {
  const [title = '', ...rest] = prompt.trim().split('\n');
  const given = Object.entries(options).filter(([, value]) => String(value ?? '') !== '');
  return (
    <li>
      <div className="part">
        <strong>{printable(title)}</strong>
        {rest.length > 0 && <Pre text={rest.join('\n').trim()} whole className="prose" />}
        <code className="muted">
          {printable(joined(id, ...given.map(([key, value]) => `${key}: ${[value].flat().join(', ')}`)))}
        </code>
      </div>
    </li>
  );
}
