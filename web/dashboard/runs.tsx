import { useEffect, useMemo, useState } from 'react';
import type { RunPage } from '../../src/server/dashboard/views.ts';
import type { ErrorReply } from '../../src/server/failure.ts';
import { Lens } from '../lens/lens.tsx';
import { readRun } from '../lens/run.ts';
import { joined, number, words } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';
import { Empty, Problem } from '../ui/parts.tsx';
import { More } from '../ui/text.tsx';
import { ask } from './api.ts';
import { Heading } from './page.tsx';
import { Live, useProject } from './project.tsx';
import { hrefOf } from './route.ts';

const ABOUT = "A pipeline's run, node by node";

export function RunsPage({ id }: { id: string | undefined }) {
  const { pulse } = useProject();
  const [last, setLast] = useState(100);
  return (
    <Live<RunPage> path={`/runs?last=${last}`} version={pulse.seq}>
      {(page) => <Runs {...page} wanted={id} showEarlier={() => setLast(last * 4)} />}
    </Live>
  );
}

function Runs({ runs, hasEarlier, wanted, showEarlier }: RunPage & { wanted?: string; showEarlier(): void }) {
  const project = useProject();
  const [failure, setFailure] = useState<ErrorReply>();
  // A newer run joins the list, and does not take the place of the one that is being read.
  const [first, setFirst] = useState<string>();
  const id = wanted ?? first ?? runs[0]?.execution_id;
  useEffect(() => setFirst(id), [id]);
  if (!id) {
    return (
      <>
        <Heading title="Lens" about={ABOUT} />
        <Empty title="No pipeline has run here" command="assay pipeline run report.ae">
          Each run appears here as a graph, whether it came from the command line, REST or MCP.
        </Empty>
      </>
    );
  }
  const save = async () => {
    const { data, failure } = await ask<{ text: string }>(`/projects/${project.id}/runs/${id}/lens`);
    setFailure(failure);
    if (data) download('lens.html', data.text);
  };
  return (
    <>
      <Heading title="Lens" about={ABOUT}>
        <select
          aria-label="Run"
          value={id}
          onChange={({ target }) => location.assign(hrefOf(project.id, 'lens', target.value))}
        >
          {!runs.some((run) => run.execution_id === id) && <option value={id}>{id}</option>}
          {runs.map(({ execution_id, file, time, status }) => (
            <option key={execution_id} value={execution_id}>
              {joined(file, words(status), new Date(time).toLocaleString())}
            </option>
          ))}
        </select>
        {hasEarlier && <More onClick={showEarlier}>The latest {number(runs.length)} runs. List earlier ones</More>}
        <button type="button" className="button" onClick={save}>
          <Icon name="save" />
          Save as HTML
        </button>
      </Heading>
      {failure && <Problem {...failure} />}
      <Live<{ text: string }> path={`/runs/${id}`} version={id}>
        {({ text }) => <StoredRun text={text} />}
      </Live>
    </>
  );
}

function StoredRun({ text }: { text: string }) {
  const run = useMemo(() => readRun(text, 'The run'), [text]);
  return <Lens run={run} />;
}

function download(name: string, html: string): void {
  const href = URL.createObjectURL(new Blob([html], { type: 'text/html' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
