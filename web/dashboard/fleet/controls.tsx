import { useState } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import { Icon } from '../../ui/icon.tsx';
import { Notice, Problem } from '../../ui/parts.tsx';
import { FormDialog } from '../page.tsx';
import { useAction, useProject } from '../project.tsx';

/** What a person must not miss, whichever view they are in. */
export function Banners() {
  const { halt, trouble } = useProject().pulse;
  const all = halt?.scope === 'all';
  return (
    <>
      {halt && (
        <Notice tone="warn" action={<ResumeButton label={all ? 'Resume all' : 'Resume'} all={all} />}>
          <strong>{all ? 'All projects are halted.' : 'This project is halted.'}</strong> {printable(halt.reason)}
        </Notice>
      )}
      {trouble && <Problem {...trouble} />}
    </>
  );
}

export function ResumeButton({ label, all }: { label: string; all?: boolean }) {
  const { busy, failure, run } = useAction();
  return (
    <>
      {failure && <Problem {...failure} />}
      <button type="button" className="button" disabled={busy} onClick={() => run('/resume', { all })}>
        <Icon name="play" />
        {label}
      </button>
    </>
  );
}

export function HaltButton() {
  const { pulse } = useProject();
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="button" disabled={pulse.halt !== null} onClick={() => setOpen(true)}>
        <Icon name="pause" />
        Halt
      </button>
      {open && (
        <FormDialog
          title="Halt"
          verb="Halt now"
          path="/halt"
          bodyOf={(field) => ({ reason: field('reason'), all: field('all') !== '' })}
          onClose={() => setOpen(false)}
        >
          <p className="muted">Lanes end and nothing lands until you resume. Their work is kept.</p>
          <label className="field">
            Reason (optional)
            <input name="reason" autoComplete="off" />
          </label>
          <label className="check">
            <input type="checkbox" name="all" />
            Halt every project
          </label>
        </FormDialog>
      )}
    </>
  );
}
