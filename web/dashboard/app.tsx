import { useEffect, useRef, useState } from 'react';
import type { ProjectEntry } from '../../src/server/dashboard/projects.ts';
import { Boundary, Empty, Problem } from '../ui/parts.tsx';
import { dropToken, hasToken } from './api.ts';
import { AtlasPage } from './atlas/atlas.tsx';
import { followProjects, type News } from './events.ts';
import { Banners } from './fleet/controls.tsx';
import { FleetPage } from './fleet/fleet.tsx';
import { TasksPage } from './fleet/tasks.tsx';
import { InboxPage } from './inbox/inbox.tsx';
import { IncidentsPage } from './log/incidents.tsx';
import { LogPage } from './log/log.tsx';
import { Overview } from './overview.tsx';
import { CurrentProject } from './project.tsx';
import { ALL_PROJECTS, type Route, useRoute } from './route.ts';
import { RunsPage } from './runs.tsx';
import { Sidebar } from './sidebar.tsx';
import { SignIn } from './sign-in.tsx';
import { TaskPage } from './task/task.tsx';

export function App({ onSignIn }: { onSignIn(): void }) {
  const { list, failure } = useProjectList();
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const id = route.project || list?.home || ALL_PROJECTS;
  const entry = list?.projects.find((one) => one.id === id);
  const place = [id, route.view, route.item].join('/');

  const waiting = list?.projects.reduce((sum, { pulse }) => sum + (pulse?.needsPerson ?? 0), 0);
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${entry ? `${entry.name} · ` : ''}Assay`;
  }, [waiting, entry]);
  // The link that was followed is gone with its view, and the keyboard would start again from the top of the page.
  useEffect(() => {
    const hasMoved = main.current?.dataset.place && main.current.dataset.place !== place;
    main.current?.setAttribute('data-place', place);
    if (hasMoved) scrollTo(0, 0);
    if (hasMoved && document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  });

  if (!hasToken()) return <SignIn refused={failure?.code === 'no-token'} onSignIn={onSignIn} />;
  if (!list) return failure ? <Problem {...failure} /> : null;
  return (
    <div className="shell">
      <button type="button" className="button skip" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <Sidebar projects={list.projects} current={entry} view={route.view} live={!failure} />
      <main ref={main} tabIndex={-1} className={entry ? `view-${route.view}` : undefined}>
        {failure && <Problem {...failure} />}
        <Boundary key={place}>
          {id === ALL_PROJECTS ? <Overview projects={list.projects} /> : <ProjectPage entry={entry} route={route} />}
        </Boundary>
      </main>
    </div>
  );
}

function ProjectPage({ entry, route }: { entry?: ProjectEntry; route: Route }) {
  if (!entry) {
    return (
      <Empty title="There is no such project" command="assay init">
        Its folder may have moved. A repository is listed once this has run in it:
      </Empty>
    );
  }
  if (entry.failure) return <Problem {...entry.failure} />;
  const { view, item, attempt, state } = route;
  return (
    <CurrentProject value={entry}>
      <Banners view={view} />
      {view === 'inbox' && <InboxPage />}
      {view === 'fleet' && <FleetPage />}
      {view === 'tasks' && (item ? <TaskPage id={item} attempt={attempt} /> : <TasksPage state={state} />)}
      {view === 'atlas' && <AtlasPage />}
      {view === 'lens' && <RunsPage id={item} />}
      {view === 'incidents' && <IncidentsPage />}
      {view === 'log' && <LogPage line={Number(item) || undefined} />}
    </CurrentProject>
  );
}

/** The last list stays on the screen while the server does not answer. */
function useProjectList(): News {
  const [news, setNews] = useState<News>({});
  useEffect(() => {
    if (!hasToken()) return;
    return followProjects(({ list, failure }) => {
      if (failure?.code === 'no-token') dropToken();
      setNews((last) => ({ list: list ?? last.list, failure }));
    });
  }, []);
  return news;
}
