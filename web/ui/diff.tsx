import { useMemo, useState } from 'react';
import { printable } from '../../src/cli/ui/printable.ts';
import { count } from './format.ts';
import { keyed } from './parts.tsx';
import { type DiffFile, type DiffLine, readPatch } from './patch.ts';
import { More, Sentence } from './text.tsx';

/** Files are open until this many lines are shown, and each shows this many at a time. */
const OPEN_LINES = 1000;
const BRIEF_LINES = 40;
const FILES_AT_A_TIME = 100;

/** What is said of a mutant that survived on one line of the new file. */
export interface Mark {
  file: string;
  line: number;
  text: string;
}

export function Diff({ patch, marks = [], brief }: { patch: string; marks?: Mark[]; brief?: boolean }) {
  const atATime = brief ? BRIEF_LINES : OPEN_LINES;
  const files = useMemo(() => readPatch(patch), [patch]);
  const [most, setMost] = useState(FILES_AT_A_TIME);
  let lines = 0;
  return (
    <div className="diff">
      {keyed(files.slice(0, most)).map(([key, file]) => {
        const own = marks.filter((mark) => mark.file === file.path || file.path.endsWith(` b/${mark.file}`));
        const isOpen = lines < atATime || own.length > 0;
        lines += file.lines.length;
        return file.path ? (
          <File key={key} file={file} isOpen={isOpen} marks={own} atATime={atATime} />
        ) : (
          <Lines key={key} lines={file.lines} />
        );
      })}
      {files.length > most && (
        <More onClick={() => setMost(most + FILES_AT_A_TIME)}>{count(files.length - most, 'more file')}</More>
      )}
    </div>
  );
}

interface Shown {
  marks?: Mark[];
  atATime?: number;
}

function File({ file: { path, lines }, isOpen, marks = [], atATime }: Shown & { file: DiffFile; isOpen: boolean }) {
  const [open, setOpen] = useState(isOpen);
  const many = (kind: DiffLine['kind']) => lines.filter((line) => line.kind === kind).length;
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span className="path">{printable(path)}</span>
        <span className="good ink">+{many('added')}</span>
        <span className="bad ink">−{many('removed')}</span>
        {marks.length > 0 && <span className="warn ink">{count(marks.length, 'surviving mutant')}</span>}
      </summary>
      {open && <Lines lines={lines} marks={marks} atATime={atATime} />}
    </details>
  );
}

export function Lines({ lines, marks = [], atATime = OPEN_LINES }: Shown & { lines: DiffLine[] }) {
  const [most, setMost] = useState(atATime);
  return (
    <div className="lines">
      {keyed(lines.slice(0, most)).map(([key, { kind, number, text }]) => (
        <div key={key} className={kind}>
          <span className="number">{number}</span>
          <span>{printable(text)}</span>
          {keyed(marks.filter(({ line }) => line === number && kind !== 'removed')).map(([key, mark]) => (
            <mark key={key} className="warn">
              <Sentence text={mark.text} />
            </mark>
          ))}
        </div>
      ))}
      {lines.length > most && (
        <More onClick={() => setMost(Math.max(OPEN_LINES, most * 4))}>{count(lines.length - most, 'more line')}</More>
      )}
    </div>
  );
}
