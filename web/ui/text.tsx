import { type ReactNode, useState, useSyncExternalStore } from 'react';
import { printable } from '../../src/cli/ui/printable.ts';
import { ago, count } from './format.ts';

const SHOWN_CHARACTERS = 20_000;
/** The first lines of a text, and not too much of each. */
const OPENING = /^(?:[^\n]{1,80}\n?|\n){0,6}/;

interface PreProps {
  text: string;
  whole?: boolean;
  /** Folds all but the first lines, so that a long text pushes nothing off the screen. */
  brief?: boolean;
  className?: string;
}

/** Text as it was written. A character that would hide or reorder others is spelt out. */
export function Pre({ text: given, whole = false, brief = false, className = '' }: PreProps) {
  const [expanded, expand] = useState(false);
  const text = given.trimEnd();
  const shown = brief ? (OPENING.exec(text)?.[0].length ?? 0) : SHOWN_CHARACTERS;
  const rest = whole || expanded ? 0 : Math.max(0, text.length - shown);
  return (
    <>
      <pre className={className}>{printable(text.slice(0, text.length - rest)).trimEnd()}</pre>
      {rest > 0 && <More onClick={() => expand(true)}>Show {count(rest, 'more character')}</More>}
    </>
  );
}

/** As JSON, but for a text of several lines, which reads better as itself. */
export function Value({ value }: { value: unknown }) {
  const isLines = typeof value === 'string' && value.trim().includes('\n');
  return <Pre text={isLines ? value : JSON.stringify(value ?? null, null, 2)} className="block" />;
}

export function More({ onClick, children }: { onClick(): void; children: ReactNode }) {
  return (
    <button type="button" className="link more" onClick={onClick}>
      {children}
    </button>
  );
}

/** One of Assay's own sentences, in which backticks mark a command. */
export function Sentence({ text }: { text: string }) {
  const parts = [...printable(text).matchAll(/`([^`]+)`|`?[^`]+|`/g)];
  return parts.map(({ 0: part, 1: command, index }) => (command ? <code key={index}>{command}</code> : part));
}

const TICK_MS = 20_000;
const tick = () => Math.floor(Date.now() / TICK_MS);

function onTick(notify: () => void): () => void {
  const timer = setInterval(notify, TICK_MS);
  return () => clearInterval(timer);
}

export function Ago({ time }: { time: string }) {
  useSyncExternalStore(onTick, tick);
  return (
    <time dateTime={time} title={new Date(time).toString()}>
      {ago(Date.now() - Date.parse(time))}
    </time>
  );
}
