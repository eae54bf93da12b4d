import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { Icon } from './icon.tsx';

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** The browser's own dialog holds the focus, closes on Escape, and gives the focus back. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('textarea, input')?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} className={wide ? 'wide' : undefined} aria-labelledby={id} onClose={onClose}>
      <header>
        <h2 id={id}>{title}</h2>
        <Close onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

export function Close({ onClick }: { onClick(): void }) {
  return (
    <button type="button" className="button plain" aria-label="Close" onClick={onClick}>
      <Icon name="bad" />
    </button>
  );
}
