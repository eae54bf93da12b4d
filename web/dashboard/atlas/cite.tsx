import { createContext, useContext, useState } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { keyed } from '../../ui/parts.tsx';
import { Live } from '../project.tsx';

/** The folder of the workspace that is shown, from the project's root. */
export const WorkspacePath = createContext('');

const centre = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'center' });

/** A link to the file, and the line, that shows a thing to be so. */
export function Cite({ file, line }: { file: string; line?: number }) {
  const [open, setOpen] = useState(false);
  const path = [useContext(WorkspacePath), file].filter(Boolean).join('/');
  const place = printable(line ? `${path}:${line}` : path);
  return (
    <>
      <button type="button" className="link" onClick={() => setOpen(true)}>
        <code>{place}</code>
      </button>
      {open && (
        <Dialog title={place} wide onClose={() => setOpen(false)}>
          <Live<{ text: string }> path={`/atlas/file?path=${encodeURIComponent(path)}`} version={file}>
            {({ text }) => (
              <div className="lines">
                {keyed(printable(text).trimEnd().split('\n')).map(([index, source]) => (
                  <div key={index} {...(index + 1 === line && { className: 'cited', ref: centre })}>
                    <span className="number">{index + 1}</span>
                    <span>{source}</span>
                  </div>
                ))}
              </div>
            )}
          </Live>
        </Dialog>
      )}
    </>
  );
}
