// What needs a person, and is no one task's.

import { printable } from '../../../src/cli/ui/printable.ts';
import { count } from '../../ui/format.ts';
import { Problem } from '../../ui/parts.tsx';
import { Reasons } from '../evidence.tsx';
import { WorkButton } from '../fleet/controls.tsx';
import { FormButton } from '../form.tsx';
import { useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';
import { Decision, Item } from './item.tsx';

export function DeadWave() {
  const { id, pulse } = useProject();
  const { stop, abandoned, counts } = pulse;
  const waiting = `No task runs until you start it again. The queue holds ${count(counts.queued + counts.admitted, 'task')}.`;
  return (
    <Item kind="Dead wave" state="failed" title={stop ? 'The wave stopped' : 'A wave died'} since={stop?.time}>
      <Decision
        choices={<WorkButton label="Start it again" primary />}
        hint={stop ? 'Fix the cause first, or it will stop again.' : 'This server then runs the queued tasks.'}
      >
        {stop && (stop.reasons ? <Reasons reasons={stop.reasons} /> : <Problem {...stop} />)}
        {abandoned.length > 0 && (
          <p className="inline">
            These tasks were interrupted. Their work was kept, and no attempt was spent:
            {abandoned.map((task) => (
              <a key={task} href={hrefOf(id, 'tasks', task)}>
                {task}
              </a>
            ))}
          </p>
        )}
        <p className="muted">{waiting}</p>
      </Decision>
    </Item>
  );
}

export function BrokenChain({ line, problem }: { line: number; problem: string }) {
  const { id } = useProject();
  const choices = (
    <>
      <FormButton
        label="Restore the log"
        primary
        title="Restore the log?"
        verb="Restore it"
        path="/chain/replace"
        bodyOf={() => ({ how: 'restore' })}
      >
        <p className="muted">
          Assay goes back to its last signed copy of the log. Later events stay only in the old log, which it keeps.
        </p>
      </FormButton>
      <FormButton
        label="Begin a new log"
        title="Begin a new log?"
        verb="Begin it"
        path="/chain/replace"
        bodyOf={() => ({ how: 'restart' })}
      >
        <p className="muted">Assay forgets every task. Commits and their receipts stay.</p>
      </FormButton>
    </>
  );
  return (
    <Item kind="Broken chain" state="failed" title="The log was changed">
      <Decision choices={choices} hint="Either way, Assay keeps the present log in a folder.">
        <p>
          The chain breaks at <a href={hrefOf(id, 'log', line)}>line {line}</a>: {printable(problem)}.
        </p>
        <p className="muted">Every task's state comes from the log, so what this page shows may be wrong.</p>
      </Decision>
    </Item>
  );
}
