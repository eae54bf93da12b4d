// The Lens as one file. Its run is the one inside it, else one beside it on a server, else one that is dropped on it.
import '../ui/index.css';
import { type DragEvent, useEffect, useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { AssayError, messageOf } from '../../src/util/errors.ts';
import { Boundary, Empty, Problem } from '../ui/parts.tsx';
import { ThemeButton } from '../ui/theme.tsx';
import { Lens } from './lens.tsx';
import { type Run, readRun } from './run.ts';

const BESIDE = 'output.ae.json';
const MAX_MB = 256;

interface Shown {
  run?: Run;
  /** Counts the runs that were opened. */
  serial: number;
  problem?: { error: string; hint?: string };
}

/** A bad file leaves the earlier run in place. */
function opened(before: Shown, read: () => Run): Shown {
  try {
    return { run: read(), serial: before.serial + 1 };
  } catch (error) {
    return { ...before, problem: { error: messageOf(error), hint: error instanceof AssayError ? error.hint : '' } };
  }
}

function embedded(): Shown {
  const json = document.getElementById('run')?.textContent;
  return json ? opened({ serial: 0 }, () => readRun(JSON.parse(json), 'The run in this file')) : { serial: 0 };
}

async function textBeside(): Promise<string | undefined> {
  const response = await fetch(BESIDE, { cache: 'no-cache' }).catch(() => undefined);
  return response?.ok ? response.text() : undefined;
}

function Standalone({ first }: { first: Shown }) {
  const [{ run, serial, problem }, show] = useState(first);
  const [dragging, setDragging] = useState(false);
  const picker = useRef<HTMLInputElement>(null);

  useEffect(() => {
    if (first.run || location.protocol === 'file:') return;
    textBeside().then(
      (text) => text && show((before) => (before.run ? before : opened(before, () => readRun(text, BESIDE)))),
    );
  }, [first]);

  const open = async (file: File | undefined) => {
    if (!file) return;
    const refuse = (why: string) => show((before) => ({ ...before, problem: { error: `${file.name} ${why}.` } }));
    if (file.size > MAX_MB * 2 ** 20) return refuse(`is larger than ${MAX_MB} MB`);
    await file.text().then(
      (text) => show((before) => opened(before, () => readRun(text, file.name))),
      () => refuse('cannot be read as a file'),
    );
  };
  const onDrag = (event: DragEvent) => {
    event.preventDefault();
    setDragging(event.type === 'dragover');
    if (event.type === 'drop') open(event.dataTransfer.files[0]);
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button inside does the same for a keyboard.
    <div
      className={`standalone ${dragging ? 'dragging' : ''}`}
      onDragOver={onDrag}
      onDragLeave={onDrag}
      onDrop={onDrag}
    >
      <header className="inline spread">
        <h1 className="brand">Assay Lens</h1>
        <div className="inline">
          <ThemeButton />
          <button type="button" className="button" onClick={() => picker.current?.click()}>
            Open a run
          </button>
          <input
            ref={picker}
            type="file"
            accept=".json"
            hidden
            onChange={({ target }) => {
              open(target.files?.[0]);
              // Else choosing the same file after another run would change nothing.
              target.value = '';
            }}
          />
        </div>
      </header>
      <main>
        {problem && <Problem {...problem} />}
        {run ? (
          <Boundary key={serial}>
            <Lens run={run} />
          </Boundary>
        ) : (
          <div className="dropzone">
            <Empty title={`Drop an ${BESIDE} here`} command="assay pipeline run report.ae">
              It is read in this page, and sent nowhere. Each run of a pipeline writes one:
            </Empty>
          </div>
        )}
      </main>
    </div>
  );
}

createRoot(document.getElementById('root') as HTMLElement).render(<Standalone first={embedded()} />);
