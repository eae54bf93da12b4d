import type { ReactNode } from 'react';
import { Badge } from '../../ui/badge.tsx';
import { Ago } from '../../ui/text.tsx';
import './inbox.css';

interface ItemProps {
  /** What kind of thing it is, in a word or two. */
  kind: string;
  state?: string;
  title: string;
  href?: string;
  about?: ReactNode;
  since?: string;
  children: ReactNode;
}

export function Item({ kind, state = 'warned', title, href, about, since, children }: ItemProps) {
  return (
    <section className="card item" aria-label={`${kind}: ${title}`}>
      <header>
        <Badge state={state} label={kind} />
        <h2>{href ? <a href={href}>{title}</a> : title}</h2>
        <div className="aside small">
          {about}
          {since && <Ago time={since} />}
        </div>
      </header>
      {children}
    </section>
  );
}

/** Evidence, with the buttons that settle it beside it. `hint` says what they do. */
export function Decision({ choices, hint, children }: { choices: ReactNode; hint?: string; children: ReactNode }) {
  return (
    <div className="decision">
      <div className="padded stack">{children}</div>
      <div className="padded">
        <div className="choices stack tight">
          {choices}
          {hint && <p className="small">{hint}</p>}
        </div>
      </div>
    </div>
  );
}
