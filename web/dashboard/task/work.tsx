import type { ReactNode } from 'react';
import type { ErrorReply } from '../../../src/server/failure.ts';
import type { AttemptDetail, TaskDetail } from '../../../src/tasks/detail.ts';
import { Diff } from '../../ui/diff.tsx';
import { Live } from '../project.tsx';

/** In the order they were made. */
export function attemptsOf({ attempts, unjudged }: TaskDetail): AttemptDetail[] {
  return [...attempts, ...unjudged].sort((a, b) => a.number - b.number);
}

interface WorkProps {
  task: string;
  attempt: AttemptDetail;
  brief?: boolean;
  /** What may be shown only together with this very diff. */
  children?(diff: ReactNode): ReactNode;
}

/** An attempt's diff, with each mutant that survived marked on its line. */
export function Work({ task, attempt: { number, snapshot, evidence }, brief, children = (diff) => diff }: WorkProps) {
  const marks = evidence?.strength?.survivors.map(({ change, ...place }) => ({
    ...place,
    text: `No test noticed when ${change}.`,
  }));
  const path = `/tasks/${task}/diff?attempt=${number}`;
  return (
    // With the key, no earlier answer stands in while this one loads.
    <Live<{ diff: string } | ErrorReply> key={`${path} ${snapshot}`} path={path} version={snapshot}>
      {(found) => {
        if ('error' in found) return children(<p className="none">{found.error}</p>);
        return children(
          found.diff ? (
            <Diff patch={found.diff} marks={marks} brief={brief} />
          ) : (
            <p className="none">It changed nothing.</p>
          ),
        );
      }}
    </Live>
  );
}
