import { useMemo, useState } from 'react';
import { printable } from '../../src/cli/ui/printable.ts';
import { count } from './format.ts';
import { keyed } from './parts.tsx';
import { type DiffFile, type DiffLine, readPatch } from './patch.ts';
import { More } from './text.tsx';

/** Files are open until this many lines are shown, and each shows this many at a time. */
const OPEN_LINES = 1000;
const FILES_AT_A_TIME = 100;

export function Diff({ patch }: { patch: string }) {
  const files = useMemo(() => readPatch(patch), [patch]);
  const [most, setMost] = useState(FILES_AT_A_TIME);
  let lines = 0;
  return (
    <div className="diff">
      {keyed(files.slice(0, most)).map(([key, file]) => {
        const isOpen = lines < OPEN_LINES;
        lines += file.lines.length;
        return file.path ? <File key={key} file={file} isOpen={isOpen} /> : <Lines key={key} lines={file.lines} />;
      })}
      {files.length > most && (
        <More onClick={() => setMost(most + FILES_AT_A_TIME)}>{count(files.length - most, 'more file')}</More>
      )}
    </div>
  );
}

function File({ file: { path, lines }, isOpen }: { file: DiffFile; isOpen: boolean }) {
  const [open, setOpen] = useState(isOpen);
  const many = (kind: DiffLine['kind']) => lines.filter((line) => line.kind === kind).length;
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span className="path">{printable(path)}</span>
        <span className="good ink">+{many('added')}</span>
        <span className="bad ink">−{many('removed')}</span>
      </summary>
      {open && <Lines lines={lines} />}
    </details>
  );
}

export function Lines({ lines }: { lines: DiffLine[] }) {
  const [most, setMost] = useState(OPEN_LINES);
  return (
    <div className="lines">
      {keyed(lines.slice(0, most)).map(([key, { kind, number, text }]) => (
        <div key={key} className={kind}>
          <span className="number">{number}</span>
          <span>{printable(text)}</span>
        </div>
      ))}
      {lines.length > most && <More onClick={() => setMost(most * 4)}>{count(lines.length - most, 'more line')}</More>}
    </div>
  );
}
