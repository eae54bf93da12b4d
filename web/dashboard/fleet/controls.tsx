import { printable } from '../../../src/cli/ui/printable.ts';
import { count } from '../../ui/format.ts';
import { Notice, Problem } from '../../ui/parts.tsx';
import { Sentence } from '../../ui/text.tsx';
import { FormButton, PostButton } from '../form.tsx';
import { useProject } from '../project.tsx';
import { hrefOf, type View } from '../route.ts';

/** What a person must not miss, whichever view they are in. */
export function Banners({ view }: { view: View }) {
  const { id, pulse } = useProject();
  const { halt, pauses, trouble, brokenChain } = pulse;
  const all = halt?.scope === 'all';
  const showsTasks = ['inbox', 'fleet', 'tasks'].includes(view);
  return (
    <>
      {halt && (
        <Notice
          tone="warn"
          action={<PostButton label={all ? 'Resume all' : 'Resume'} icon="play" path="/resume" body={{ all }} />}
        >
          <strong>{all ? 'All projects are halted.' : 'This project is halted.'}</strong> {printable(halt.reason)}
        </Notice>
      )}
      {pauses.map(({ agent, message, until }) => (
        <Notice
          key={agent}
          tone="warn"
          action={<PostButton label="End the pause" icon="play" path="/pauses/end" body={{ agent }} />}
        >
          <strong>
            Agent {printable(agent)} is paused until {new Date(until).toLocaleString()}.
          </strong>{' '}
          <Sentence text={message} />
        </Notice>
      ))}
      {showsTasks && !(view === 'inbox' && pulse.hasDeadWave) && <NoWorker />}
      {showsTasks && view !== 'inbox' && brokenChain && (
        <Notice tone="bad">
          <strong>The log's chain is broken.</strong> Repair it in <a href={hrefOf(id)}>the inbox</a>.
        </Notice>
      )}
      {trouble && <Problem {...trouble} />}
    </>
  );
}

function NoWorker() {
  const { workedBy, isPartlyWorked, counts, stop } = useProject().pulse;
  const waiting = counts.queued + (isPartlyWorked ? 0 : counts.admitted);
  if (workedBy || (waiting === 0 && !stop)) return null;
  return (
    <Notice tone="warn" action={<WorkButton label="Run the tasks" />}>
      <strong>Nothing is running your tasks.</strong>{' '}
      {stop ? (
        <Sentence text={`The wave stopped. ${stop.error}`} />
      ) : (
        <>
          {count(waiting, 'task')} will wait until you press this button, or run <code>assay serve --work</code>.
        </>
      )}
    </Notice>
  );
}

export function WorkButton(look: { label: string; primary?: boolean }) {
  return <PostButton {...look} icon="play" path="/work" />;
}

export function WorkedBy() {
  const { workedBy, isPartlyWorked, halt } = useProject().pulse;
  const words = {
    server: 'This server runs queued tasks',
    wave: 'A wave is running queued tasks',
    none: isPartlyWorked ? 'A wave is running only the tasks that it was given' : 'Nothing runs queued tasks',
  };
  return (
    <span className="inline status">
      <span className={`dot ${halt ? 'warn' : workedBy ? 'good' : 'idle'}`} />
      {halt ? 'Halted' : words[workedBy ?? 'none']}
    </span>
  );
}

export function HaltButton() {
  return (
    <FormButton
      label="Halt"
      icon="pause"
      disabled={useProject().pulse.halt !== null}
      title="Halt"
      verb="Halt now"
      path="/halt"
      bodyOf={(field) => ({ reason: field('reason'), all: field('all') !== '' })}
    >
      <p className="muted">Agents stop, and nothing lands until you resume. Their work is kept.</p>
      <label className="field">
        Reason (optional)
        <input name="reason" autoComplete="off" />
      </label>
      <label className="check">
        <input type="checkbox" name="all" />
        Halt every project
      </label>
    </FormButton>
  );
}
