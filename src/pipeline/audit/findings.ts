import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../util/collections.ts';
import { inOrder } from '../../util/graph.ts';
import { describeFailedElements, isFailure } from '../document.ts';
import { rootFingerprint } from '../fingerprint.ts';
import { preview } from '../value.ts';
import type { AuditedLog, AuditedNode } from './read-log.ts';

export const TOPICS = ['Integrity', 'Failures', 'Warnings', 'Repairs', 'Safety', 'Unchecked', 'Time'] as const;
const MOST_NAMED = 12;

export interface AuditFinding {
  topic: (typeof TOPICS)[number];
  node?: string;
  text: string;
}

/** What a careful reader would take from a run's log. */
export function findingsIn(log: AuditedLog): AuditFinding[] {
  const aboutNodes = log.trace.flatMap((entry) =>
    [...failureOf(entry), ...warningsOf(entry), ...repairsOf(entry), ...safetyOf(entry)].map(
      ([topic, text]): AuditFinding => ({ topic, node: entry.node, text }),
    ),
  );
  const aboutRun = [...integrityOf(log), ...skippedIn(log), ...uncheckedIn(log), ...timeOf(log)];
  return [...aboutNodes, ...aboutRun.map(([topic, text]) => ({ topic, text }))];
}

type Note = [AuditFinding['topic'], string];

function wordsOf({ output }: AuditedNode): string {
  const { error, reason } = (output ?? {}) as Record<string, unknown>;
  return preview(String(error ?? reason ?? ''), 1000);
}

function failureOf(entry: AuditedNode): Note[] {
  if (!isFailure(entry.status)) return [];
  return [['Failures', [`${entry.status}. ${wordsOf(entry)}`, entry.hint].filter(Boolean).join('\n')]];
}

function warningsOf({ status, validation_results, asl_warnings, map, retries }: AuditedNode): Note[] {
  const broken = status === 'COMPLETED' ? validation_results.filter(({ passed }) => !passed) : [];
  return [
    ...broken.map(({ assertion, reason = '' }): Note => ['Warnings', `ASSERT ${assertion} failed. ${reason}`.trim()]),
    ...[
      ...asl_warnings,
      ...describeFailedElements(map),
      ...(retries ? [`Its code ran again after a failure, ${retries} times in all.`] : []),
    ].map((warning): Note => ['Warnings', warning]),
  ];
}

function repairsOf({ heal_log }: AuditedNode): Note[] {
  return heal_log.map((entry, index): Note => {
    if (typeof entry === 'string') return ['Repairs', entry];
    const { outcome, by, reason, diff } = entry;
    if (outcome === 'unavailable') return ['Repairs', `No repair was made. ${reason}`];
    const head = `Attempt ${index + 1}, by ${by}, was ${outcome}.`;
    const tail = outcome === 'accepted' ? `The file still holds the old code.\n${diff}` : reason;
    return ['Repairs', `${head} ${tail}`];
  });
}

function safetyOf({ safety, status, effect_warnings, redacted, released }: AuditedNode): Note[] {
  const ran = !/^(BLOCKED|SKIPPED|ERROR)$/.test(status);
  const notes = [
    ran && safety.startsWith('L4') && 'It ran on the host, uncontained.',
    ran && safety.startsWith('L3') && 'It could write files and reach any public host.',
    ...effect_warnings,
    redacted && `Its values are redacted. ${redacted}`,
    released && `It held a secret, and ${released} released its result.`,
  ];
  return notes.flatMap((note): Note[] => (note ? [['Safety', note]] : []));
}

function integrityOf({ sys, trace, ledger }: AuditedLog): Note[] {
  const commitments = trace.flatMap(({ commitment }) => (commitment ? { commitment } : []));
  const folds = commitments.length === 0 || rootFingerprint(commitments) === sys.root_fingerprint;
  const failed = trace.some(({ status }) => isFailure(status));
  const differing = trace.flatMap(({ status, writes, output }) =>
    writes.filter((address) => !isDeepStrictEqual(ledger[address], status === 'COMPLETED' ? output : undefined)),
  );
  const problems = [
    !folds && "The root fingerprint is not the fold of the nodes' commitments.",
    failed === (sys.global_status === 'SUCCESS') && `The status ${sys.global_status} does not follow from the trace.`,
    differing.length > 0 && `The ledger and the trace disagree on ${named(differing)}.`,
  ];
  return problems.flatMap((problem): Note[] => (problem ? [['Integrity', `${problem} The log was edited.`]] : []));
}

function skippedIn({ trace }: AuditedLog): Note[] {
  const skipped = trace.filter(({ status }) => status === 'SKIPPED');
  return [...groupBy(skipped, wordsOf)].map(([reason, entries]) => [
    'Warnings',
    `Skipped ${named(entries.map(({ node }) => node))}. ${reason}`,
  ]);
}

function uncheckedIn({ trace }: AuditedLog): Note[] {
  const completed = trace.filter(({ status }) => status === 'COMPLETED');
  const bare = completed.filter(({ validation_results }) => validation_results.length === 0).map(({ node }) => node);
  return bare.length > 0 ? [['Unchecked', `No assertion checks the result of ${named(bare)}.`]] : [];
}

function timeOf({ trace }: AuditedLog): Note[] {
  const byId = new Map(trace.map((entry) => [entry.node, entry]));
  const finish = new Map<string | undefined, { at: number; after?: string }>();
  const later = (a: string | undefined, b: string) =>
    a && (finish.get(a)?.at ?? 0) > (finish.get(b)?.at ?? 0) ? a : b;
  const order = inOrder(new Map(trace.map(({ node, depends_on }) => [node, depends_on])));
  for (const { node, depends_on, duration_ms } of order.flatMap((id) => byId.get(id) ?? [])) {
    const after = depends_on.reduce(later, undefined);
    finish.set(node, { at: (finish.get(after)?.at ?? 0) + duration_ms, after });
  }
  const path: string[] = [];
  for (let node = order.reduce(later, undefined); node; node = finish.get(node)?.after) path.push(node);
  const slowest = trace.toSorted((a, b) => b.duration_ms - a.duration_ms).slice(0, 3);
  const cached = trace.filter(({ cached }) => cached).map(({ node }) => node);
  const notes = [
    slowest.length > 0 &&
      `The slowest: ${slowest.map(({ node, duration_ms }) => `${node} (${duration_ms} ms)`).join(', ')}.`,
    path.length > 1 && `The longest chain took ${finish.get(path[0])?.at} ms: ${named(path.toReversed())}.`,
    cached.length > 0 && `The cache answered for ${named(cached)}.`,
  ];
  return notes.flatMap((note): Note[] => (note ? [['Time', note]] : []));
}

function named(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
