// Turns a finished run into output.ae.json.

import { randomUUID } from 'node:crypto';
import { VERSION } from '../../kernel/version.ts';
import { REDACTED } from '../../util/redact.ts';
import { isFailure, type Json, RUN_FORMAT, type RunLog, type TraceEntry } from '../document.ts';
import { rootFingerprint } from '../fingerprint.ts';
import { withAdvice } from '../guests/guest.ts';
import { labelOf } from '../levels.ts';
import { excessOf } from '../plan/gate.ts';
import type { Step } from '../plan/plan.ts';
import { type JsonText, type RunValue, toJson } from '../value.ts';
import { runValueAt } from './inputs.ts';
import type { CodeOutcome, NodeResult, RunState } from './state.ts';

export interface Transcript {
  /** The whole document. Here, unlike in `log`, an integer above 2^53 is exact. */
  json: string;
  log: RunLog;
  /** The JSON of each value in the ledger, exact too. */
  values: Map<string, string>;
  /** Those of `values` that are redacted. */
  secretAddresses: Set<string>;
}

export function transcribe(run: RunState, started: Date): Transcript {
  // Values are text already. Each is stood in for while the rest is laid out, and then put in as it is.
  const tag = randomUUID();
  const texts: JsonText[] = [];
  const embed = (value: RunValue): Json => `${tag}${texts.push(shown(value)) - 1}`;

  const trace = run.plan.stages.flatMap(({ steps }) =>
    steps.flatMap((step) => {
      const result = run.results.get(step.id.name);
      return result ? entryFor(run, step, result, embed) : [];
    }),
  );
  const ledger = [...run.plan.ledger].flatMap(([name, origin]) => {
    const value = runValueAt(run, origin);
    return value ? [[name, value] as const] : [];
  });
  const { sys, telemetry } = summaryOf(run, trace, started);
  const embedded = Object.fromEntries(ledger.map(([name, value]) => [name, embed(value)]));
  const document: RunLog = { format: RUN_FORMAT, sys, ledger: embedded, trace, telemetry };
  const json = `${JSON.stringify(document, null, 2).replace(new RegExp(`"${tag}(\\d+)"`, 'g'), (_, index) => texts[index] ?? 'null')}\n`;
  const secretAddresses = new Set(ledger.flatMap(([name, { secret }]) => (secret ? name : [])));
  return {
    json,
    log: JSON.parse(json),
    secretAddresses,
    values: new Map(ledger.map(([name, value]) => [name, shown(value)])),
  };
}

function shown({ json, secret }: RunValue): JsonText {
  return secret ? toJson(REDACTED) : json;
}

function summaryOf({ id, plan }: RunState, trace: TraceEntry[], started: Date): Pick<RunLog, 'sys' | 'telemetry'> {
  const ended = new Date();
  const failed = trace.filter(({ status }) => isFailure(status)).length;
  const skipped = trace.filter(({ status }) => status === 'SKIPPED').length;
  return {
    sys: {
      execution_id: id,
      host_agent: `assay/${VERSION}`,
      timestamp_start: started.toISOString(),
      timestamp_end: ended.toISOString(),
      global_status: failed > 0 ? 'PARTIAL_FAILURE' : 'SUCCESS',
      root_fingerprint: rootFingerprint(trace),
      file: plan.source.file,
      threshold: labelOf(plan.threshold),
    },
    telemetry: {
      total_duration_ms: ended.getTime() - started.getTime(),
      nodes_executed: trace.length - failed - skipped,
      nodes_failed: failed,
      nodes_skipped: skipped,
    },
  };
}

function entryFor(run: RunState, step: Step, result: NodeResult, embed: (value: RunValue) => Json): TraceEntry {
  const clean = (text: string) => run.secrets.redact(text);
  const some = <T>(items: T[] | undefined) => (items?.length ? items : undefined);
  const { status, error, beforeRepair } = result;
  const places = placesOf(run, step, result);
  const outputOf = (outcome: CodeOutcome, more = ''): Json => {
    if (outcome.status === 'COMPLETED' && outcome.value) return embed(outcome.value);
    const message = clean(outcome.error ? withAdvice(outcome.error) : '');
    return /^(BLOCKED|SKIPPED)$/.test(outcome.status) ? { reason: message } : { error: message + more };
  };
  const traceback = error?.frames?.length
    ? places.map(({ file, line, name }) => `\n  at ${file}:${line}${name ? `, in ${clean(name)}` : ''}`)
    : [];
  const [at] = places;
  const excess = excessOf('It', step.level, step.analysis);
  return {
    node: step.id.name,
    intent: step.intent,
    safety: labelOf(step.level),
    status,
    duration_ms: result.milliseconds,
    output: outputOf(result, traceback.join('')),
    validation_results: (result.validations ?? []).map((entry) => ({
      ...entry,
      assertion: clean(entry.assertion),
      reason: entry.reason && clean(entry.reason),
    })),
    language: step.code.language,
    line: run.plan.source.lineAt(step.id.at),
    writes: step.outputs.map(({ address }) => address.name),
    commitment: result.commitment,
    depends_on: some(step.needs),
    handler: step.handler && true,
    asl_match: step.registered ? step.intent : undefined,
    asl_warnings: some(step.intentWarnings),
    effect_warnings: excess && [clean(excess.message)],
    printed: result.printed || undefined,
    at: at && { file: at.file, line: at.line, column: at.column, text: at.text && clean(at.text) },
    hint: error?.hint && clean(error.hint),
    heal_log: result.repairs,
    pre_heal_output: beforeRepair && (beforeRepair.value ? embed(beforeRepair.value) : outputOf(beforeRepair)),
    cached: result.cached,
    resumed: result.resumed,
    retries: result.retried || undefined,
    map: step.map && {
      over: step.map.over.name,
      failed_to: step.failedTo?.name,
      failed: result.failed && embed(result.failed),
    },
    redacted: result.released ? undefined : result.taint,
    released: result.released,
  };
}

/** Where a node failed, innermost first. */
function placesOf({ plan: { source } }: RunState, { id, code }: Step, { status, error }: NodeResult) {
  if (!isFailure(status)) return [];
  const lastRow = code.text.split('\n').length - 1;
  const frames = (error?.frames ?? []).toReversed().map(({ row, name }) => ({
    ...source.locateInCode(code, Math.max(0, Math.min(row, lastRow))),
    name,
  }));
  return frames.length > 0 ? frames : [{ ...source.locate(error?.at ?? id.at), name: undefined }];
}
