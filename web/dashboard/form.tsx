// The ways in which the page changes anything. Each posts to one of the project's own routes.

import { type FormEvent, type ReactNode, useState } from 'react';
import { Dialog } from '../ui/dialog.tsx';
import { Icon, type IconName } from '../ui/icon.tsx';
import { Problem } from '../ui/parts.tsx';
import { useDraft } from './draft.ts';
import { useAction, useProject } from './project.tsx';

export type Fields = (name: string) => string;

interface Look {
  label: string;
  icon?: IconName;
  primary?: boolean;
  disabled?: boolean;
}

function Button({ label, icon, primary, disabled, onClick }: Look & { onClick(): void }) {
  return (
    <button
      type="button"
      className={`button ${primary ? 'primary' : ''}`}
      disabled={disabled}
      // The second half of a double click may fall on the next item's button.
      onClick={({ detail }) => detail < 2 && onClick()}
    >
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}

export function PostButton({ path, body = {}, ...look }: Look & { path: string; body?: object }) {
  const { busy, failure, run } = useAction();
  return (
    <>
      <Button
        {...look}
        icon={busy ? 'busy' : look.icon}
        disabled={busy || look.disabled}
        onClick={() => run(path, body)}
      />
      {failure && <Problem {...failure} />}
    </>
  );
}

interface FormProps<T> {
  path: string;
  verb: string;
  bodyOf?(field: Fields): object;
  /** What its fields start from. A draft of anything else is not brought back. */
  basis?: string | number;
  onDone?(answer: T): void;
  children: ReactNode;
}

/** A refusal leaves all that was typed. */
export function Form<T>({ path, verb, bodyOf = () => ({}), basis = '', onDone, children }: FormProps<T>) {
  const { busy, failure, run } = useAction();
  const draft = useDraft(`${useProject().id}${path}/${basis}`);
  const submit = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const field: Fields = (name) => String(form.get(name) ?? '').trim();
    const answer = await run<T>(path, bodyOf(field));
    if (answer.failure) return;
    draft.forget();
    onDone?.(answer.data);
  };
  return (
    <form
      ref={draft.ref}
      className="stack"
      onSubmit={submit}
      onInput={({ currentTarget }) => draft.save(currentTarget)}
      onReset={draft.forget}
    >
      {children}
      {failure && <Problem {...failure} />}
      <footer>
        {draft.wasRestored && (
          <button type="reset" className="button plain">
            Discard the draft
          </button>
        )}
        <button type="submit" className="button primary" disabled={busy}>
          {verb}
        </button>
      </footer>
    </form>
  );
}

type FormButtonProps<T> = Look & FormProps<T> & { title: string; wide?: boolean };

/** A button that opens its form in a dialog. */
export function FormButton<T>({ label, icon, primary, disabled, title, wide, onDone, ...form }: FormButtonProps<T>) {
  const [open, setOpen] = useState(false);
  const done = (answer: T) => {
    setOpen(false);
    onDone?.(answer);
  };
  return (
    <>
      <Button {...{ label, icon, primary, disabled }} onClick={() => setOpen(true)} />
      {open && (
        <Dialog title={title} wide={wide} onClose={() => setOpen(false)}>
          <Form key={form.basis} {...form} onDone={done} />
        </Dialog>
      )}
    </>
  );
}
