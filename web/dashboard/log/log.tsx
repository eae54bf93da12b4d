import { useState } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import type { Logged } from '../../../src/kernel/log/chain.ts';
import type { LogReport } from '../../../src/kernel/log/verify.ts';
import type { LogPage as Page } from '../../../src/server/dashboard/views.ts';
import { count, number, short } from '../../ui/format.ts';
import { Empty, Notice } from '../../ui/parts.tsx';
import { Ago, Value } from '../../ui/text.tsx';
import { Heading } from '../page.tsx';
import { Live, useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';

/** With a line, the page starts there, and that line is open. */
export function LogPage({ line }: { line: number | undefined }) {
  const { id, pulse } = useProject();
  return (
    <>
      <Heading title="Log" about="Each line holds the hash of the one before, so any edit breaks the chain">
        {line !== undefined && (
          <a className="button" href={hrefOf(id, 'log')}>
            Go to the latest
          </a>
        )}
      </Heading>
      <Chain />
      <Live<Page> path={line ? `/log?to=${line}` : '/log'} version={pulse.seq}>
        {({ events }) => {
          const oldest = events.at(-1)?.seq;
          if (oldest === undefined) {
            return (
              <Empty title="The log is empty" command={'assay do "fix the date parsing bug"'}>
                Every task, verdict, landing and run is recorded here.
              </Empty>
            );
          }
          return (
            <>
              <ol className="card rows events">
                {events.map((event) => (
                  <Event key={event.seq} event={event} cited={event.seq === line} />
                ))}
              </ol>
              {oldest > 1 && <a href={hrefOf(id, 'log', oldest - 1)}>{count(oldest - 1, 'earlier line')}</a>}
            </>
          );
        }}
      </Live>
    </>
  );
}

function Event({ event, cited }: { event: Logged; cited: boolean }) {
  const [open, setOpen] = useState(cited);
  const { v: _, prev: __, seq, time, type, ...rest } = event;
  const facts = Object.entries(rest).flatMap(([name, value]) =>
    typeof value === 'object' || value === '' ? [] : `${name}=${short(String(value).slice(0, 100))}`,
  );
  return (
    <li>
      <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary className="row">
          <code className="muted seq">{seq}</code>
          <strong className="type clip">{type}</strong>
          <code className="what clip muted">{printable(facts.join(' '))}</code>
          <span className="when small">
            <Ago time={time} />
          </span>
        </summary>
        {open && <Value value={event} />}
      </details>
    </li>
  );
}

export function Chain() {
  const { id, pulse } = useProject();
  if (pulse.seq === 0) return null;
  return (
    <Live<LogReport> path="/chain" version={pulse.seq}>
      {(report) => {
        if (!report.valid) {
          return (
            <Notice tone="bad">
              <strong>The chain is broken</strong> at <a href={hrefOf(id, 'log', report.line)}>line {report.line}</a>:{' '}
              {printable(report.problem)}.
            </Notice>
          );
        }
        const { head, signedTo, anchored } = report;
        const signed = `It is signed up to line ${number(signedTo)}${anchored ? ', and agrees with the checkpoint in git' : ''}.`;
        return (
          <Notice tone="good">
            <strong>The chain holds:</strong> {count(head.seq, 'line')}, ending in <code>{short(head.digest)}</code>.{' '}
            {signedTo > 0 ? signed : 'No checkpoint has signed it yet.'}
          </Notice>
        );
      }}
    </Live>
  );
}
