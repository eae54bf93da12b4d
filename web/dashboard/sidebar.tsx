import { useEffect } from 'react';
import type { ProjectEntry } from '../../src/server/dashboard/projects.ts';
import { number, words } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';
import { ThemeButton } from '../ui/theme.tsx';
import { ALL_PROJECTS, hrefOf, VIEWS, type View } from './route.ts';

interface SidebarProps {
  projects: ProjectEntry[];
  current: ProjectEntry | undefined;
  view: View;
  live: boolean;
}

export function Sidebar({ projects, current, view, live }: SidebarProps) {
  const id = current?.id;
  useEffect(() => {
    const onKey = ({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent) => {
      if (ctrlKey || metaKey || altKey || (target as Element).closest('input, textarea, select, dialog')) return;
      const wanted = VIEWS.find((_, index) => key === String(index));
      if (id && wanted) location.hash = hrefOf(id, wanted);
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [id]);

  return (
    <header className="sidebar">
      <a className="brand" href={`#/${ALL_PROJECTS}`}>
        Assay
      </a>
      {current && (
        <nav aria-label="Views" className="views">
          {VIEWS.map((name, index) => (
            <a
              key={name}
              href={hrefOf(current.id, name)}
              aria-current={name === view ? 'page' : undefined}
              aria-keyshortcuts={String(index)}
            >
              <Icon name={name} />
              {words(name)}
              <kbd aria-hidden>{index}</kbd>
            </a>
          ))}
        </nav>
      )}
      <nav aria-label="Projects" className="projects">
        <a href={`#/${ALL_PROJECTS}`} aria-current={current ? undefined : 'page'} className="everything">
          <Icon name="projects" />
          <span className="clip">All projects</span>
        </a>
        {projects.map(({ id, name, root, pulse }) => (
          <a key={id} href={hrefOf(id, view)} title={root} aria-current={id === current?.id || undefined}>
            <span className={`dot ${!pulse ? 'bad' : pulse.halt ? 'warn' : pulse.counts.running ? 'busy' : 'idle'}`} />
            <span className="clip">{name}</span>
            {Boolean(pulse?.needsPerson) && (
              <span className="total warn" title="Items in its inbox">
                {number(pulse?.needsPerson ?? 0)}
              </span>
            )}
          </a>
        ))}
      </nav>
      <div className="foot">
        <span className="inline small">
          <span className={`dot ${live ? 'good' : 'bad'}`} />
          {live ? 'Live' : 'Offline'}
        </span>
        <ThemeButton />
      </div>
    </header>
  );
}
