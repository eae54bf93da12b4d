import type { ProjectEntry } from '../../src/server/dashboard/projects.ts';
import type { FleetView } from '../../src/server/dashboard/views.ts';
import { Badge } from '../ui/badge.tsx';
import { count, joined, number, spending } from '../ui/format.ts';
import { Problem } from '../ui/parts.tsx';
import { NeedsRows } from './fleet/rows.tsx';
import { Heading } from './page.tsx';
import { CurrentProject, Live } from './project.tsx';
import { hrefOf } from './route.ts';

/** Those that need a person come first. */
export function Overview({ projects, refresh }: { projects: ProjectEntry[]; refresh(): void }) {
  const urgency = ({ pulse }: ProjectEntry) => (!pulse || pulse.needsPerson > 0 || pulse.halt ? 1 : 0);
  const spent = projects.flatMap(({ pulse }) => pulse?.spentToday ?? []);
  return (
    <>
      <Heading
        title="All projects"
        about={joined(count(projects.length, 'project'), `${spending(spent)} in 24 hours`)}
      />
      {projects
        .toSorted((a, b) => urgency(b) - urgency(a))
        .map((entry) => (
          <ProjectCard key={entry.id} entry={entry} refresh={refresh} />
        ))}
      <p className="small">
        <code>assay init</code> in a repository adds it here.
      </p>
    </>
  );
}

function ProjectCard({ entry, refresh }: { entry: ProjectEntry; refresh(): void }) {
  const { id, name, root, pulse } = entry;
  return (
    <section className="card" aria-label={root}>
      <header>
        <h2>
          <a href={hrefOf(id)}>{name}</a>
        </h2>
        <span className="small">{root}</span>
        <div className="aside">
          {pulse?.halt && <Badge state="halted" />}
          {pulse && pulse.needsPerson > 0 && (
            <Badge state="needs-approval" label={`${number(pulse.needsPerson)} for you`} />
          )}
        </div>
      </header>
      {entry.failure ? (
        <div className="padded">
          <Problem {...entry.failure} />
        </div>
      ) : (
        <CurrentProject value={{ ...entry, refresh }}>
          {entry.pulse.needsPerson > 0 && (
            <Live<FleetView> path="/fleet" version={entry.pulse.seq}>
              {({ needsPerson }) => <NeedsRows tasks={needsPerson.slice(0, 3)} />}
            </Live>
          )}
          <p className="tally">
            {joined(
              ...(['running', 'queued', 'landed'] as const).map(
                (state) => `${number(entry.pulse.counts[state])} ${state}`,
              ),
              `${spending([entry.pulse.spentToday])} in 24 hours`,
            )}
          </p>
        </CurrentProject>
      )}
    </section>
  );
}
