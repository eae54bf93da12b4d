import type { FormEvent, ReactNode } from 'react';
import { Dialog } from '../ui/dialog.tsx';
import { Problem } from '../ui/parts.tsx';
import { useAction } from './project.tsx';

export function Heading({ title, about, children }: { title: string; about: ReactNode; children?: ReactNode }) {
  return (
    <header className="heading">
      <div>
        <h1>{title}</h1>
        <div className="inline muted">{about}</div>
      </div>
      <div className="inline">{children}</div>
    </header>
  );
}

interface FormDialogProps<T> {
  title: string;
  verb: string;
  /** Where the form is posted, among the project's own routes. */
  path: string;
  bodyOf(field: (name: string) => string): object;
  onDone?(answer: T): void;
  onClose(): void;
  children: ReactNode;
}

/** A refusal leaves the dialog open, with all that was typed. */
export function FormDialog<T>({ title, verb, path, bodyOf, onDone, onClose, children }: FormDialogProps<T>) {
  const { busy, failure, run } = useAction();
  const submit = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const answer = await run<T>(
      path,
      bodyOf((name) => String(form.get(name) ?? '').trim()),
    );
    if (answer.failure) return;
    onClose();
    onDone?.(answer.data);
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        {children}
        {failure && <Problem {...failure} />}
        <footer>
          <button type="submit" className="button primary" disabled={busy}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
