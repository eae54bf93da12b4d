import { useState } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import type { Inbox } from '../../../src/fleet/inbox.ts';
import type { TaskView } from '../../../src/fleet/task-view.ts';
import { cost, joined, number } from '../../ui/format.ts';
import { Notice } from '../../ui/parts.tsx';
import { More } from '../../ui/text.tsx';
import { AddButton } from '../fleet/add.tsx';
import { HaltButton, WorkedBy } from '../fleet/controls.tsx';
import { hasNoTasks, NoTasks } from '../fleet/fleet.tsx';
import { Heading } from '../page.tsx';
import { Live, useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';
import { Item } from './item.tsx';
import { NEEDS, Need } from './need.tsx';
import { Plan, PlanButton, Planner } from './plan.tsx';
import { BrokenChain, DeadWave } from './troubles.tsx';

const AT_A_TIME = 10;

export function InboxPage() {
  const { id, pulse } = useProject();
  const { counts, brokenChain, hasDeadWave, planning } = pulse;
  const [most, setMost] = useState(AT_A_TIME);
  const about = (
    <>
      <WorkedBy />
      <a href={hrefOf(id, 'fleet')}>
        {joined(
          `${number(counts.running)} at work`,
          `${number(counts.queued)} queued`,
          `${number(counts.landed)} landed`,
        )}
      </a>
    </>
  );
  return (
    <>
      <Heading title="Inbox" about={about}>
        <HaltButton />
        <PlanButton />
        <AddButton />
      </Heading>
      {brokenChain && <BrokenChain {...brokenChain} />}
      {hasDeadWave && <DeadWave />}
      {planning && <Planner {...planning} />}
      <Live<Inbox> path={`/inbox?last=${most}`} version={pulse.version}>
        {(inbox) => <Items {...inbox} showMore={() => setMost(most + AT_A_TIME)} />}
      </Live>
    </>
  );
}

function Items({ plans, tasks, total, overBudget, showMore }: Inbox & { showMore(): void }) {
  const { pulse } = useProject();
  const rest = total - plans.length - tasks.length;
  return (
    <>
      {overBudget && <Notice tone="warn">{overBudget}</Notice>}
      {plans.map((plan) => (
        <Plan key={plan.id} {...plan} />
      ))}
      {tasks.map((task) => (
        <TaskItem key={task.id} task={task} />
      ))}
      {rest > 0 && <More onClick={showMore}>{number(rest)} more in the inbox</More>}
      {total + pulse.needsPerson === 0 && !pulse.planning && (hasNoTasks(pulse) ? <NoTasks /> : <AllDone />)}
    </>
  );
}

function TaskItem({ task }: { task: TaskView }) {
  const project = useProject();
  const { id, need, title, since, usage } = task;
  return (
    need && (
      <Item
        kind={NEEDS[need].label}
        state={need === 'failure' || need === 'error' ? 'failed' : undefined}
        title={printable(title)}
        href={hrefOf(project.id, 'tasks', id)}
        about={<code>{joined(id, cost(usage))}</code>}
        since={since}
      >
        <Need task={task} brief />
      </Item>
    )
  );
}

function AllDone() {
  return (
    <div className="empty">
      <h2>Nothing needs you</h2>
      <p>Approvals, questions, failures and plans come here, each with its evidence.</p>
    </div>
  );
}
