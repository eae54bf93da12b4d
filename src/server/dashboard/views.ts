// What the front door gives, cut to the shapes that the page draws.

import type { Door } from '../../assay.ts';
import type { Overview } from '../../fleet/views.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { listPipelineRuns } from '../../pipeline/history.ts';
import { AssayError, errorCode } from '../../util/errors.ts';
import { type ErrorReply, failureOf } from '../failure.ts';

const PAGE = 50;

export type IncidentPage = Awaited<ReturnType<typeof incidentPage>>;
export type LogPage = Awaited<ReturnType<typeof logPage>>;
export type RunPage = ReturnType<typeof runPage>;
export type ReceiptView = Awaited<ReturnType<typeof receiptView>>;
export type TranscriptView = Awaited<ReturnType<typeof transcriptView>>;

export interface FleetView extends Overview {
  /** The one in force, or why there is none. */
  policy: (Pick<Policy, 'target' | 'limits'> & { error?: never }) | ErrorReply;
}

export async function fleetView({ internal }: Door): Promise<FleetView> {
  const policy = await internal.nextPolicy().then(({ target, limits }) => ({ target, limits }), failureOf);
  return { ...(await internal.overview()), policy };
}

/** A page that ends at line `to`, or at the head. Newest first. */
export async function logPage(assay: Door, to?: number) {
  const { head, events } = await assay.events.list({ to, last: PAGE });
  return { head, events: events.reverse() };
}

/** Newest first. */
export async function incidentPage({ tasks }: Door, last = PAGE) {
  const ledger = await tasks.incidents();
  return { ...ledger, incidents: ledger.incidents.slice(-last).reverse(), total: ledger.incidents.length };
}

/** Newest first. */
export function runPage(project: Project, last = 100) {
  const runs = listPipelineRuns(project, last + 1);
  return { runs: runs.slice(0, last), hasEarlier: runs.length > last };
}

/** `earlier` counts the lines that come before these. */
export async function transcriptView({ tasks }: Door, id: string, query: { attempt?: number; last?: number }) {
  const { attempt, last = 200 } = query;
  const found = await tasks.logs(id, { attempt }).catch(noWorkYet);
  const all = 'transcript' in found ? found.transcript : [];
  const earlier = Math.max(0, all.length - last);
  return { earlier, lines: all.slice(earlier) };
}

/** That there is no work yet is an answer, and no failure. */
export function noWorkYet(error: unknown): ErrorReply {
  if (errorCode(error) === 'no-work') return failureOf(error);
  throw error;
}

/** Checked now, as `assay receipt verify` does. A receipt that does not hold is an answer too. */
export function receiptView({ receipts }: Door, revision: string) {
  return receipts.verify(revision).catch((error) => {
    if (error instanceof AssayError && error.exitCode === 1) return { valid: false as const, ...failureOf(error) };
    throw error;
  });
}
