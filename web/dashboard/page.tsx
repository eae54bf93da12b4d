import type { ReactNode } from 'react';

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
