import type { Inbox } from '../../src/fleet/inbox.ts';
import type { ProjectEntry } from '../../src/server/dashboard/projects.ts';
import { Badge } from '../ui/badge.tsx';
import { count, joined, number, spending } from '../ui/format.ts';
import { Problem } from '../ui/parts.tsx';
import { Rows } from './fleet/rows.tsx';
import { Heading } from './page.tsx';
import { CurrentProject, Live } from './project.tsx';
import { hrefOf } from './route.ts';

/** Those that need a person come first. */
export function Overview({ projects }: { projects: ProjectEntry[] }) {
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
          <ProjectCard key={entry.id} entry={entry} />
        ))}
      <p className="small">
        <code>assay init</code> in a repository adds it here.
      </p>
    </>
  );
}

function ProjectCard({ entry }: { entry: ProjectEntry }) {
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
        <CurrentProject value={entry}>
          {entry.pulse.needsPerson > 0 && (
            <Live<Inbox> path="/inbox?last=3" version={entry.pulse.seq}>
              {({ tasks }) => (
                <>
                  <Rows tasks={tasks} withState />
                  {entry.pulse.needsPerson > tasks.length && (
                    <p className="tally">
                      <a href={hrefOf(id)}>{number(entry.pulse.needsPerson - tasks.length)} more in its inbox</a>
                    </p>
                  )}
                </>
              )}
            </Live>
          )}
          <p className="tally">
            {joined(
              ...(['running', 'queued', 'landed'] as const).map(
                (state) => `${number(entry.pulse.counts[state])} ${state}`,
              ),
              `${spending([entry.pulse.spentToday])} in 24 hours`,
              !entry.pulse.workedBy && entry.pulse.counts.queued > 0 && 'nothing is running its tasks',
            )}
          </p>
        </CurrentProject>
      )}
    </section>
  );
}
