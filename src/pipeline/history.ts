// Every run that ended is in the project's log, and its documents are in the store.
import type { Digest } from '../kernel/digest.ts';
import type { Logged } from '../kernel/log/chain.ts';
import type { Projection } from '../kernel/log/log.ts';
import type { Project } from '../kernel/project.ts';
import { type Envelope, seal } from '../kernel/receipts/envelope.ts';
import type { SandboxIdentity } from '../kernel/receipts/evidence.ts';
import { signingKey } from '../kernel/receipts/keys.ts';
import type { Stored } from '../kernel/store.ts';
import { VERSION } from '../kernel/version.ts';
import type { RunLog, RunSummary } from './document.ts';
import { OUTPUT_FILE } from './run/folder.ts';
import type { RunResult } from './run/perform.ts';

interface PipelineRan extends Omit<RunSummary, 'time'> {
  type: 'pipeline.ran';
  source: Digest;
  output: Digest;
  receipt: Stored<Envelope>;
}

/** The receipt's subject is output.ae.json. */
export interface PipelinePredicate extends RunSummary {
  source: Digest;
  threshold: string;
  /** Null where no node needed one. */
  sandbox: SandboxIdentity | null;
  /** The nodes that ran on the host, at L4. */
  uncontained: string[];
  /** The nodes whose code was not the file's, and those that did not run again. */
  repaired: string[];
  cached: string[];
  /** Set where --resume took some from the last run. */
  resumed?: string[];
  assay: string;
}

export interface StoredRun {
  /** output.ae.json, byte for byte. Here, unlike in `log`, an integer above 2^53 is exact. */
  json: string;
  log: RunLog;
  source: string;
  receipt: Envelope;
}

const RUNS: Projection<PipelineRan> = {
  name: 'pipeline_runs',
  version: 1,
  reset: `DROP TABLE IF EXISTS pipeline_runs;
    CREATE TABLE pipeline_runs (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, event TEXT NOT NULL)`,
  prefixes: ['pipeline.ran'],
  apply(database, events) {
    for (const event of events) {
      database.run('REPLACE INTO pipeline_runs VALUES (?, ?, ?)', event.seq, event.execution_id, JSON.stringify(event));
    }
  },
};

/** Signs a run and stores it. The log's line comes last, so it never names a document that is missing. */
export function recordRun({ store, log }: Project, { json, log: document, source, sandbox }: RunResult): Envelope {
  const { execution_id, file, global_status: status, root_fingerprint, threshold, timestamp_end } = document.sys;
  const summary = { execution_id, file, status, root_fingerprint, telemetry: document.telemetry };
  const digests = { source: store.put(source), output: store.put(json) };
  const nodes = (test: (entry: RunLog['trace'][number]) => unknown) =>
    document.trace.filter(test).map(({ node }) => node);
  const subjects = [{ name: OUTPUT_FILE, digest: { sha256: digests.output } }];
  const receipt = seal<PipelinePredicate>(signingKey(), 'pipeline', subjects, {
    ...summary,
    time: timestamp_end,
    source: digests.source,
    threshold,
    sandbox: sandbox ?? null,
    uncontained: nodes(({ safety, status }) => safety.startsWith('L4') && !/^(BLOCKED|SKIPPED|ERROR)$/.test(status)),
    repaired: nodes(({ heal_log }) => heal_log?.at(-1)?.outcome === 'accepted'),
    cached: nodes(({ cached }) => cached),
    ...(document.trace.some(({ resumed }) => resumed) && { resumed: nodes(({ resumed }) => resumed) }),
    assay: VERSION,
  });
  log.append<PipelineRan>({ type: 'pipeline.ran', ...summary, ...digests, receipt: store.putJson(receipt) });
  return receipt;
}

/** Newest first. */
export function listPipelineRuns(project: Project, limit = 100): RunSummary[] {
  return events(project, 'ORDER BY seq DESC LIMIT ?', limit).map((event) => {
    const { execution_id, file, time, status, root_fingerprint, telemetry } = event;
    return { execution_id, file, time, status, root_fingerprint, telemetry };
  });
}

export function findPipelineRun(project: Project, executionId: string): StoredRun | undefined {
  const [event] = events(project, 'WHERE id = ?', executionId);
  if (!event) return undefined;
  const { store } = project;
  const json = store.get(event.output).toString();
  const source = store.get(event.source).toString();
  return { json, log: JSON.parse(json), source, receipt: store.getJson(event.receipt) };
}

function events({ log }: Project, clause: string, value: string | number): Logged<PipelineRan>[] {
  const rows = log.project(RUNS).all<{ event: string }>(`SELECT event FROM pipeline_runs ${clause}`, value);
  return rows.map(({ event }) => JSON.parse(event));
}
