import { Component, type ReactNode } from 'react';
import { messageOf } from '../../src/util/errors.ts';
import type { Tone } from './badge.tsx';
import { number } from './format.ts';
import { Icon } from './icon.tsx';
import { Sentence } from './text.tsx';

interface CardProps {
  title: string;
  total?: number;
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, total, aside, className = '', children }: CardProps) {
  return (
    <section className={`card ${className}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {Boolean(total) && <span className="total">{number(total ?? 0)}</span>}
        {aside && <div className="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

/** A view with nothing in it says which command fills it. */
export function Empty({ title, command, children }: { title: string; command: string; children: ReactNode }) {
  return (
    <div className="empty">
      <h2>{title}</h2>
      <p>{children}</p>
      <code className="command">{command}</code>
    </div>
  );
}

export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }) {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={tone === 'bad' ? 'warn' : tone} />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Problem({ error, hint }: { error: string; hint?: string }) {
  return (
    <Notice tone="bad">
      <Sentence text={`${error} ${hint ?? ''}`} />
    </Notice>
  );
}

/** Rows with no value are left out. */
export function Facts({ rows }: { rows: Record<string, ReactNode> }) {
  const filled = Object.entries(rows).filter(([, value]) => value);
  return (
    <dl className="facts">
      {filled.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="part">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** For lists whose items have no name, and never change places. */
export function keyed<T>(items: readonly T[]): [key: number, item: T][] {
  return [...items.entries()];
}

/** Keeps a fault in one view from blanking the whole page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error: messageOf(error) };
  }

  override render() {
    const { error } = this.state;
    return error ? <Problem error={`This could not be shown: ${error}`} /> : this.props.children;
  }
}
