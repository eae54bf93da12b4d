import type { ReactNode } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import type { FleetView } from '../../../src/server/dashboard/views.ts';
import type { TaskState } from '../../../src/tasks/task.ts';
import { dollars, joined, number, spending, tokens } from '../../ui/format.ts';
import { Card, Empty, Facts, Problem } from '../../ui/parts.tsx';
import { Ago } from '../../ui/text.tsx';
import { Heading } from '../page.tsx';
import { Live, useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';
import { AddButton } from './add.tsx';
import { HaltButton, WorkedBy } from './controls.tsx';
import { Rows, TaskRow } from './rows.tsx';
import { SpendCard } from './spend.tsx';
import { Workers } from './workers.tsx';
import './fleet.css';

export function FleetPage() {
  return <Live<FleetView> path="/fleet">{(fleet) => <Fleet fleet={fleet} />}</Live>;
}

export function hasNoTasks({ counts }: Pick<FleetView, 'counts'>): boolean {
  return Object.values(counts).every((many) => many === 0);
}

/** Says what to do first. */
export function NoTasks() {
  return (
    <Live<FleetView> path="/fleet">
      {({ policy }) =>
        policy.error !== undefined && /^no-(policy|repository)$/.test(policy.code) ? (
          <Empty title="Assay is not set up here" command="assay init">
            Tasks need a git repository with an assay.toml. This writes one from the tests that it finds:
          </Empty>
        ) : (
          <>
            {policy.error !== undefined && <Problem {...policy} />}
            <Empty title="No tasks yet" command={'assay do "fix the date parsing bug"'}>
              An agent works each task in a sandbox, and it lands only once Assay has seen it pass.
            </Empty>
          </>
        )
      }
    </Live>
  );
}

function Fleet({ fleet }: { fleet: FleetView }) {
  const { name, root } = useProject();
  const { policy } = fleet;
  const about = (
    <>
      {policy.error === undefined ? `Tasks land on ${policy.target}` : root}
      <WorkedBy />
    </>
  );
  return (
    <>
      <Heading title={name} about={about}>
        <HaltButton />
        <AddButton />
      </Heading>
      {!hasNoTasks(fleet) && policy.error !== undefined && <Problem {...policy} />}
      {hasNoTasks(fleet) ? <NoTasks /> : <Board fleet={fleet} />}
    </>
  );
}

function Board({ fleet }: { fleet: FleetView }) {
  const { id, pulse } = useProject();
  const { counts, lanes, mergeQueue, queued, landed, spentToday, policy } = fleet;
  const limits = policy.error === undefined ? policy.limits : undefined;
  return (
    <>
      <dl className="stats">
        <Stat name="Need you" value={number(pulse.needsPerson)} tone={pulse.needsPerson > 0 ? 'warn ink' : ''}>
          {pulse.needsPerson > 0 ? <a href={hrefOf(id)}>Open the inbox</a> : 'nothing waits for you'}
        </Stat>
        <Stat name="At work" value={number(counts.running)}>
          {number(counts.queued)} queued
        </Stat>
        <Stat name="Landed" value={number(counts.landed)}>
          {landed[0] ? (
            <>
              latest <Ago time={landed[0].since} />
            </>
          ) : (
            'none yet'
          )}
        </Stat>
        <Stat name="Spent in 24 hours" value={spending([spentToday])}>
          {joined(limits && `of ${dollars(limits.day_usd)}`, spentToday.tokens > 0 && tokens(spentToday.tokens))}
        </Stat>
      </dl>
      <div className="columns">
        <div className="stack">
          <Card title="Lanes at work" total={lanes.length}>
            <Lanes lanes={lanes} />
          </Card>
          {fleet.workers && <Workers workers={fleet.workers} />}
          <Card
            title="Merge queue"
            total={counts.admitted}
            aside={<All shown={mergeQueue.length} of={counts.admitted} state="admitted" />}
          >
            {mergeQueue.length > 0 ? <Rows tasks={mergeQueue} /> : <p className="none">Nothing is waiting to land.</p>}
          </Card>
          <Card
            title="Landed"
            total={counts.landed}
            aside={<All shown={landed.length} of={counts.landed} state="landed" />}
          >
            {landed.length > 0 ? <Rows tasks={landed} /> : <p className="none">Nothing has landed yet.</p>}
          </Card>
        </div>
        <div className="stack">
          <SpendCard hours={fleet.spentByHour} budget={limits?.day_usd} />
          <Safeguards fleet={fleet} />
          {queued.length > 0 && (
            <Card
              title="Queued"
              total={counts.queued}
              aside={<All shown={queued.length} of={counts.queued} state="queued" />}
            >
              <Rows tasks={queued} />
            </Card>
          )}
        </div>
      </div>
    </>
  );
}

function Stat({ name, value, tone, children }: { name: string; value: string; tone?: string; children: ReactNode }) {
  return (
    <div className="card">
      <dt>{name}</dt>
      <dd className={`figure ${tone ?? ''}`}>{value}</dd>
      <dd className="small">{children}</dd>
    </div>
  );
}

function All({ shown, of, state }: { shown: number; of: number; state?: TaskState }) {
  const { id } = useProject();
  return shown < of && <a href={`${hrefOf(id, 'tasks')}${state ? `?${state}` : ''}`}>See all</a>;
}

function Lanes({ lanes }: Pick<FleetView, 'lanes'>) {
  if (lanes.length === 0) return <p className="none">No agent is at work.</p>;
  return (
    <ul className="rows">
      {lanes.map((lane) => (
        <TaskRow key={lane.id} task={lane} state={lane.phase} note={joined(lane.agent, `attempt ${lane.attempt}`)}>
          {lane.latest && <code className="latest clip">{printable(lane.latest)}</code>}
        </TaskRow>
      ))}
    </ul>
  );
}

function Safeguards({ fleet: { watchdog, halt, policy } }: { fleet: FleetView }) {
  const cycle = watchdog.heartbeat && (
    <>
      , last cycle <Ago time={watchdog.heartbeat} />
    </>
  );
  const limits = policy.error === undefined && policy.limits;
  const watching = {
    alive: (
      <>
        <strong className="good ink">Alive</strong>
        {cycle}
      </>
    ),
    stale: (
      <>
        <strong className="warn ink">Stale</strong>
        {cycle}. <code>assay status</code> revives it.
      </>
    ),
    off: (
      <>
        Off{cycle}. <code>assay watchdog</code> starts it.
      </>
    ),
  };
  return (
    <Card title="Safeguards">
      <div className="padded">
        <Facts
          rows={{
            Watchdog: watching[watchdog.state],
            Halt: halt ? <strong className="warn ink">Halted</strong> : 'Not halted',
            Limits:
              limits &&
              joined(`${limits.lanes} lanes`, `${limits.minutes} min an attempt`, `${dollars(limits.task_usd)} a task`),
          }}
        />
      </div>
    </Card>
  );
}
