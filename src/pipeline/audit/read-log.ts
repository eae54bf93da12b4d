import * as z from 'zod/mini';
import { AssayError } from '../../util/errors.ts';
import { parseJson } from '../../util/json.ts';
import { RUN_FORMAT, STATUSES } from '../document.ts';

const maybe = z.optional(z.string());
const list = <Item extends z.ZodMiniType>(item: Item) => z._default(z.array(item), () => []);
const texts = list(z.string());

// Only what an audit and the Lens read, and little of that is required: a log may come from another kernel.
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
  line: z.optional(z.number()),
  handler: z.optional(z.boolean()),
  printed: maybe,
  commitment: maybe,
  hint: maybe,
  redacted: maybe,
  released: maybe,
  cached: z.optional(z.boolean()),
  resumed: z.optional(z.boolean()),
  retries: z.optional(z.number()),
  map: z.optional(z.object({ over: z.string(), failed_to: maybe, failed: z.optional(z.unknown()) })),
});

const schema = z.object({
  format: z.optional(z.number()),
  sys: z.object({
    execution_id: z.string(),
    global_status: z.string(),
    root_fingerprint: maybe,
    file: maybe,
    threshold: maybe,
    timestamp_start: maybe,
  }),
  ledger: z.record(z.string(), z.unknown()),
  trace: z.array(entry),
  telemetry: z.object({ total_duration_ms: z.number() }),
});

export type AuditedLog = z.output<typeof schema>;
export type AuditedNode = z.output<typeof entry>;

/** Takes the text of an output.ae.json, or what it parses to. */
export function readLog(log: unknown, name: string): AuditedLog {
  const refuse = (why: string, hint = '`assay pipeline run` writes one, as output.ae.json.') =>
    new AssayError('bad-run-log', `${name} ${why}.`, { hint, exitCode: 1 });
  const document = typeof log === 'string' ? parseJson(log) : log;
  if (typeof log === 'string' && document === undefined) throw refuse('is not JSON');
  const format = z.object({ format: z.number() }).safeParse(document).data?.format ?? RUN_FORMAT;
  if (format > RUN_FORMAT) throw refuse(`was written by a newer Assay (format ${format})`, 'Upgrade Assay.');
  const result = schema.safeParse(document);
  if (result.success) return result.data;
  throw refuse(`is not a run's log: ${result.error.issues[0]?.path.join('.') || 'its top level'} is missing or wrong`);
}
