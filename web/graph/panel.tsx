import { type ReactNode, useEffect, useRef } from 'react';
import { Close } from '../ui/dialog.tsx';

interface PanelProps {
  title: string;
  /** Tells it from another panel in the same page. */
  label?: string;
  /** Given for what a person opened. That panel takes the focus, and hands it back. */
  onClose?(): void;
  children: ReactNode;
}

/** What stands beside a graph, or below it on a narrow screen. */
export function Panel({ title, label = 'Details', onClose, children }: PanelProps) {
  const ref = useRef<HTMLElement>(null);
  const isOpened = Boolean(onClose);
  useEffect(() => {
    const opener = document.activeElement;
    if (!isOpened || opener instanceof HTMLInputElement) return undefined;
    ref.current?.focus();
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  }, [isOpened]);
  return (
    <section
      ref={ref}
      className="panel"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so the keyboard must reach it.
      tabIndex={0}
      onKeyDown={({ key, target }) => key === 'Escape' && !(target as Element).closest('dialog') && onClose?.()}
    >
      <header>
        <h2>{title}</h2>
        {onClose && <Close onClick={onClose} />}
      </header>
      {children}
    </section>
  );
}
