// What a task needs of a person. The inbox and the task's own page show the same.

import { type ReactNode, useState } from 'react';
import type { Need as Kind, TaskView } from '../../../src/fleet/task-view.ts';
import type { AttemptDetail } from '../../../src/tasks/detail.ts';
import { count } from '../../ui/format.ts';
import { Part } from '../../ui/parts.tsx';
import { More, Pre, Sentence } from '../../ui/text.tsx';
import { Reasons } from '../evidence.tsx';
import { EditButton } from '../fleet/add.tsx';
import { Form, PostButton } from '../form.tsx';
import { AmendButton, CancelButton, RetryButton } from '../task/actions.tsx';
import { attemptsOf, Work } from '../task/work.tsx';
import { Decision } from './item.tsx';

const FIRST_REASONS = 3;

interface Props {
  task: TaskView;
  last: AttemptDetail | undefined;
  /** Folds a long diff, where other items follow. */
  brief?: boolean;
}

export const NEEDS: Record<Kind, { label: string; headline: string; Body(props: Props): ReactNode }> = {
  question: { label: 'Question', headline: 'asks a question', Body: Question },
  approval: { label: 'Approval', headline: 'needs your approval', Body: Approval },
  dispute: { label: 'Disputed test', headline: 'disagrees with the exam', Body: Approval },
  blocked: { label: 'Blocked landing', headline: 'cannot land', Body: Blocked },
  stranded: { label: 'Cannot start', headline: 'cannot start', Body: Stranded },
  error: { label: 'Could not run', headline: 'could not run', Body: Failure },
  failure: { label: 'Failed', headline: 'failed', Body: Failure },
};

export function headlineOf(task: TaskView): string {
  const isOfAttempt = task.state.startsWith('needs-');
  const subject = isOfAttempt ? `Attempt ${attemptsOf(task).at(-1)?.number}` : 'This task';
  return `${subject} ${task.need && NEEDS[task.need].headline}`;
}

export function Need({ task, brief }: Omit<Props, 'last'>) {
  const last = attemptsOf(task).at(-1);
  const Body = task.need && NEEDS[task.need].Body;
  return Body && <Body key={last?.number} task={task} last={last} brief={brief} />;
}

function Said({ title, text = 'Nothing.' }: { title: string; text?: string }) {
  return (
    <Part title={title}>
      <Pre text={text} brief className="prose" />
    </Part>
  );
}

function Why({ text }: { text: string | undefined }) {
  return (
    <p>
      <Sentence text={text ?? ''} />
    </p>
  );
}

function Question({ task, last }: Props) {
  const choices = (
    <>
      <Form
        path={`/tasks/${task.id}/answer`}
        verb="Answer"
        basis={last?.number}
        bodyOf={(field) => ({ text: field('text'), attempt: last?.number })}
      >
        <label className="field">
          Your answer
          <textarea name="text" rows={3} required placeholder="The agent goes on from where it stopped." />
        </label>
      </Form>
      <CancelButton task={task} />
    </>
  );
  return (
    <Decision choices={choices}>
      <Part title="The agent asks">
        <Pre text={last?.question ?? ''} className="prose claim" />
      </Part>
      <Said title="You asked" text={task.prompt} />
    </Decision>
  );
}

/** The button exists only beside the diff of the attempt that it names, so what is approved is what is shown. */
function Approval({ task, last, brief }: Props) {
  if (!last) return null;
  const { id, question } = task;
  const approval = last.stage === 'spec' ? 'Approve the tests' : 'Approve and land';
  const choices = (
    <>
      <PostButton
        label={question ? 'The test is wrong: land the work' : approval}
        icon={question ? undefined : 'good'}
        primary={!question}
        path={`/tasks/${id}/approve`}
        body={{ attempt: last.number }}
      />
      {question && <PostButton label="The test is right: try again" path={`/tasks/${id}/retry`} />}
      <AmendButton task={task} label="Send back with a note" />
      <CancelButton task={task} />
    </>
  );
  return (
    <Work task={id} attempt={last} brief={brief}>
      {(diff) => (
        <Decision choices={choices} hint="You approve only what is listed here. The receipt will name you.">
          <Reasons reasons={last.reasons} />
          {question && (
            <div className="arguments">
              <Said title="You asked" text={task.prompt} />
              <Said title="The worker says" text={question.worker} />
              <Said title="The examiner says" text={question.examiner} />
            </div>
          )}
          <Part title={`The change of attempt ${last.number}`}>
            {last.known && <p className="small">Evidence: {last.known}.</p>}
            {diff}
          </Part>
        </Decision>
      )}
    </Work>
  );
}

/** It has no Retry, which would throw away work that has passed, and its approval. */
function Blocked({ task, last }: Props) {
  const choices = (
    <>
      <PostButton label="Land it now" icon="good" primary path={`/tasks/${task.id}/land`} />
      <AmendButton task={task} label="Send back with a note" />
      <CancelButton task={task} />
    </>
  );
  return (
    <Decision choices={choices}>
      <Why text={task.why} />
      <p className="muted">
        The work has passed{last?.approvedBy && ', and you need not approve it again'}. Fix the above, then land it.
      </p>
    </Decision>
  );
}

function Stranded({ task }: Props) {
  const { id, after, givenUp } = task;
  const names = givenUp.map((before) => before.id);
  const choices = (
    <>
      {names.map((name) => (
        <PostButton key={name} label={`Retry task ${name}`} path={`/tasks/${name}/retry`} />
      ))}
      <PostButton
        label={`Start without task ${names.join(' and ')}`}
        path={`/tasks/${id}/edit`}
        body={{ after: after.filter((name) => !names.includes(name)) }}
      />
      <CancelButton task={task} />
    </>
  );
  return (
    <Decision choices={choices}>
      <Why text={givenUp.map(({ id, state }) => `It comes after task ${id}, which was ${state}.`).join(' ')} />
      <Said title="You asked" text={task.prompt} />
    </Decision>
  );
}

function Failure({ task, last }: Props) {
  const [most, setMost] = useState(FIRST_REASONS);
  const reasons = last?.returned ?? last?.reasons ?? [];
  const choices = (
    <>
      <RetryButton task={task} primary />
      {last?.snapshot && <AmendButton task={task} label="Continue with a note" />}
      <EditButton task={task} />
      <CancelButton task={task} />
    </>
  );
  return (
    <Decision choices={choices}>
      {!reasons.some(({ message }) => message === task.why) && <Why text={task.why} />}
      <Reasons reasons={reasons.slice(0, most)} />
      {reasons.length > most && (
        <More onClick={() => setMost(reasons.length)}>{count(reasons.length - most, 'more reason')}</More>
      )}
      {last?.gaveUp && <Said title="The agent says" text={last.gaveUp} />}
    </Decision>
  );
}
