import { useState } from 'react';
import type { AttemptDetail, TaskDetail } from '../../../src/tasks/detail.ts';
import { Icon } from '../../ui/icon.tsx';
import { Card, Part, Problem } from '../../ui/parts.tsx';
import { Pre } from '../../ui/text.tsx';
import { Reasons } from '../evidence.tsx';
import { FormDialog } from '../page.tsx';
import { useAction } from '../project.tsx';

export function Actions({ task: { id, state } }: { task: TaskDetail }) {
  const [open, setOpen] = useState<'retry' | 'cancel'>();
  const onClose = () => setOpen(undefined);
  if (state === 'landed') return null;
  return (
    <>
      {state !== 'cancelled' && state !== 'reverted' && (
        <button type="button" className="button" onClick={() => setOpen('cancel')}>
          Cancel task
        </button>
      )}
      {state !== 'running' && (
        <button
          type="button"
          className={`button ${state === 'failed' ? 'primary' : ''}`}
          onClick={() => setOpen('retry')}
        >
          Retry with a note
        </button>
      )}
      {open === 'cancel' && (
        <FormDialog
          title={`Cancel ${id}?`}
          verb="Cancel it"
          path={`/tasks/${id}/cancel`}
          bodyOf={() => ({})}
          onClose={onClose}
        >
          <p className="muted">Its lane ends and its work is kept. A retry queues it again.</p>
        </FormDialog>
      )}
      {open === 'retry' && (
        <FormDialog
          title={`Retry ${id}`}
          verb="Queue it again"
          path={`/tasks/${id}/retry`}
          bodyOf={(field) => ({ note: field('note') })}
          onClose={onClose}
        >
          <p className="muted">It gets fresh attempts and a fresh budget.</p>
          <label className="field">
            Note for the agent (optional)
            <textarea name="note" rows={4} placeholder="It is added to every later brief." />
          </label>
        </FormDialog>
      )}
    </>
  );
}

/** The approval names the attempt on the screen, and holds for no other. */
export function Approval({ task, attempt: { number, stage, reasons } }: { task: TaskDetail; attempt: AttemptDetail }) {
  const { busy, failure, run } = useAction();
  const approve = () => run(`/tasks/${task.id}/approve`, { attempt: number });
  return (
    <Card title={`Attempt ${number} needs your approval`} className="attention warn">
      <div className="padded stack">
        <Reasons reasons={reasons} />
        {task.question && <Arguments prompt={task.prompt} {...task.question} />}
        {failure && <Problem {...failure} />}
        <div className="inline">
          <button type="button" className="button primary" disabled={busy} onClick={approve}>
            <Icon name="good" />
            {stage === 'spec' ? 'Approve the tests' : 'Approve and land'}
          </button>
          <span className="small">It waives only what is listed here, and the receipt names you.</span>
        </div>
      </div>
    </Card>
  );
}

/** What it takes to say whether the work or the exam is wrong. */
function Arguments({ prompt, worker, examiner }: { prompt: string; worker?: string; examiner?: string }) {
  const parts = { 'You asked': prompt, 'The worker says': worker, 'The examiner says': examiner };
  return Object.entries(parts).map(([title, text = 'Nothing.']) => (
    <Part key={title} title={title}>
      <Pre text={text} className="prose" />
    </Part>
  ));
}
