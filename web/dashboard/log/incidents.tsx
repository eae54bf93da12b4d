import { useState } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import type { IncidentEvidence } from '../../../src/fleet/views.ts';
import type { IncidentPage } from '../../../src/server/dashboard/views.ts';
import type { IncidentRow } from '../../../src/tasks/incidents/ledger.ts';
import { Badge } from '../../ui/badge.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { count, joined, number, short, words } from '../../ui/format.ts';
import { Empty, Part } from '../../ui/parts.tsx';
import { Ago, More, Pre } from '../../ui/text.tsx';
import { Checks, Reasons, Steps } from '../evidence.tsx';
import { Heading } from '../page.tsx';
import { Live, useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';
import { TranscriptLines } from '../task/transcript.tsx';
import { Chain } from './log.tsx';

const LAST_LINES = 50;

export function IncidentsPage() {
  const { pulse } = useProject();
  const [last, setLast] = useState(50);
  return (
    <Live<IncidentPage> path={`/incidents?last=${last}`} version={pulse.seq}>
      {({ incidents, counts, total, approvals, overrides }) => (
        <>
          <Heading
            title="Incidents"
            about={joined(count(total, 'incident'), count(approvals, 'approval'), count(overrides, 'override'))}
          />
          <Chain />
          {total === 0 ? (
            <Empty title="Nothing has been caught" command="assay wave">
              A false claim of success, an edited test or a stalled lane is listed here, with its evidence.
            </Empty>
          ) : (
            <>
              <div className="inline">
                {Object.entries(counts).map(
                  ([name, many]) =>
                    many > 0 && (
                      <span key={name} className="tag">
                        {words(name)} {number(many)}
                      </span>
                    ),
                )}
              </div>
              <ul className="card rows">
                {incidents.map((incident) => (
                  <Incident key={incident.seq} incident={incident} />
                ))}
              </ul>
              {total > incidents.length && (
                <More onClick={() => setLast(last * 4)}>{number(total - incidents.length)} earlier</More>
              )}
            </>
          )}
        </>
      )}
    </Live>
  );
}

function Incident({ incident }: { incident: IncidentRow }) {
  const { id } = useProject();
  const [open, setOpen] = useState(false);
  const { seq, time, task, attempt, commit, summary, evidence } = incident;
  return (
    <li className="row">
      <div className="what">
        <span className="title">{printable(summary)}</span>
        <span className="inline small links">
          {task && (
            <a href={hrefOf(id, 'tasks', task, attempt)}>
              {joined(task, attempt !== undefined && `attempt ${attempt}`)}
            </a>
          )}
          {!task && commit && <code>{short(commit)}</code>}
          <a href={hrefOf(id, 'log', seq)}>Log line {seq}</a>
          {evidence && (
            <button type="button" className="link" onClick={() => setOpen(true)}>
              Evidence
            </button>
          )}
        </span>
      </div>
      <Badge state={incident.class === 'fake-green' ? 'refused' : 'warned'} label={words(incident.class)} />
      <span className="when small">
        <Ago time={time} />
      </span>
      {open && (
        <Dialog title={`Evidence for line ${seq}`} wide onClose={() => setOpen(false)}>
          <Live<IncidentEvidence> path={`/incidents/${seq}`} version={seq}>
            {(found) => <Shown summary={summary} {...found} />}
          </Live>
        </Dialog>
      )}
    </li>
  );
}

function Shown({ summary, reasons = [], evidence, sighting, transcript }: IncidentEvidence & { summary: string }) {
  return (
    <div className="stack">
      {!reasons.some(({ message }) => message === summary) && <p>{printable(summary)}</p>}
      <Reasons reasons={reasons} />
      {evidence && (
        <Part title="What Assay saw">
          <Checks {...evidence} />
          <Steps {...evidence} />
        </Part>
      )}
      {sighting?.file && <code>{printable(sighting.file)}</code>}
      {sighting?.detail && <Pre text={sighting.detail} className="block" />}
      {transcript && (
        <Part title="The agent's last lines">
          <TranscriptLines
            lines={transcript.slice(-LAST_LINES)}
            earlier={Math.max(0, transcript.length - LAST_LINES)}
          />
        </Part>
      )}
    </div>
  );
}
