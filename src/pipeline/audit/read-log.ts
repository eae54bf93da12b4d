import * as z from 'zod/mini';
import { AssayError } from '../../util/errors.ts';
import { parseJson } from '../../util/json.ts';
import { RUN_FORMAT, STATUSES } from '../document.ts';

const maybe = z.optional(z.string());
const number = z.optional(z.number());
const list = <Item extends z.ZodMiniType>(item: Item) => z._default(z.array(item), () => []);
const texts = list(z.string());

// Little is required: a log may come from another kernel.
const entry = z.object({
  node: z.string(),
  intent: z._default(z.string(), ''),
  safety: z.string(),
  status: z.enum(STATUSES),
  duration_ms: z.number(),
  output: z.unknown(),
  validation_results: list(z.object({ assertion: z.string(), passed: z.boolean(), action: maybe, reason: maybe })),
  writes: texts,
  depends_on: texts,
  asl_warnings: texts,
  effect_warnings: texts,
  heal_log: list(z.union([z.string(), z.object({ outcome: z.string(), by: maybe, reason: maybe, diff: maybe })])),
  pre_heal_output: z.optional(z.unknown()),
  language: maybe,
  line: number,
  at: z.optional(z.object({ file: z.string(), line: number, column: number, text: maybe })),
  asl_match: maybe,
  handler: z.optional(z.boolean()),
  printed: maybe,
  commitment: maybe,
  hint: maybe,
  redacted: maybe,
  released: maybe,
  cached: z.optional(z.boolean()),
  resumed: z.optional(z.boolean()),
  retries: number,
  map: z.optional(z.object({ over: z.string(), failed_to: maybe, failed: z.optional(z.unknown()) })),
});

export const runLogSchema = z.object({
  format: number,
  sys: z.object({
    execution_id: z.string(),
    global_status: z.string(),
    root_fingerprint: maybe,
    file: maybe,
    threshold: maybe,
    host_agent: maybe,
    timestamp_start: maybe,
    timestamp_end: maybe,
  }),
  ledger: z.record(z.string(), z.unknown()),
  trace: z.array(entry),
  telemetry: z.object({
    total_duration_ms: z.number(),
    nodes_executed: number,
    nodes_failed: number,
    nodes_skipped: number,
  }),
});

export type AuditedLog = z.output<typeof runLogSchema>;
export type AuditedNode = z.output<typeof entry>;

/** Takes the text of an output.ae.json, or what it parses to. */
export function readLog(log: unknown, name: string): AuditedLog {
  const refuse = (why: string, hint = '`assay pipeline run` writes one, as output.ae.json.') =>
    new AssayError('bad-run-log', `${name} ${why}.`, { hint, exitCode: 1 });
  const document = typeof log === 'string' ? parseJson(log) : log;
  if (typeof log === 'string' && document === undefined) throw refuse('is not JSON');
  const format = z.object({ format: z.number() }).safeParse(document).data?.format ?? RUN_FORMAT;
  if (format > RUN_FORMAT) throw refuse(`was written by a newer Assay (format ${format})`, 'Upgrade Assay.');
  const result = runLogSchema.safeParse(document);
  if (result.success) return result.data;
  throw refuse(`is not a run's log: ${result.error.issues[0]?.path.join('.') || 'its top level'} is missing or wrong`);
}
