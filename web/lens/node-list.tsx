import { Fragment, type ReactNode, useState } from 'react';
import { number } from '../ui/format.ts';
import { More } from '../ui/text.tsx';
import { cardOf } from './card.tsx';
import type { Run } from './run.ts';

const AT_FIRST = 50;

interface NodeListProps {
  run: Run;
  /** The places in the trace to list. The default is all. */
  matches?: number[];
  chosen?: number;
  choose(node: number | undefined): void;
  /** Stands below the chosen card. */
  children: ReactNode;
}

/** On a phone a graph would take every swipe for itself, so the nodes are a list that scrolls with the page. */
export function NodeList({ run, matches, chosen, choose, children }: NodeListProps) {
  const [most, setMost] = useState(AT_FIRST);
  const all = matches ?? [...run.trace.keys()];
  const shown = [...new Set([...all.slice(0, most), ...(chosen === undefined ? [] : [chosen])])].sort((a, b) => a - b);
  return (
    <section className="node-list" aria-label="Nodes">
      {shown.map((index) => {
        const { className, content } = cardOf(run.trace[index]);
        const isChosen = index === chosen;
        return (
          <Fragment key={index}>
            <button
              type="button"
              className={`box ${className}`}
              aria-pressed={isChosen}
              onClick={() => choose(isChosen ? undefined : index)}
            >
              {content}
            </button>
            {isChosen && children}
          </Fragment>
        );
      })}
      {all.length > most && <More onClick={() => setMost(most * 4)}>{number(all.length - most)} more</More>}
    </section>
  );
}
