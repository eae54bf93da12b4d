// The shape of output.ae.json. This file imports nothing, so that a web page can use it.

export const RUN_FORMAT = 1;

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export const STATUSES = [
  'BLOCKED',
  'SKIPPED',
  'ERROR',
  'EXEC_ERROR',
  'TYPE_ERROR',
  'VALIDATION_FAILED',
  'COMPLETED',
] as const;
export type NodeStatus = (typeof STATUSES)[number];

export function isFailure(status: NodeStatus): boolean {
  return status !== 'COMPLETED' && status !== 'SKIPPED';
}

export interface ValidationResult {
  assertion: string;
  passed: boolean;
  /** `HALT`, `WARN` or `RETRY(n)`. */
  action: string;
  /** Why it did not pass. */
  reason?: string;
}

export interface RepairEntry {
  /** From 1. */
  attempt: number;
  /** `unavailable`: no code was proposed, and `reason` says why. */
  outcome: 'accepted' | 'rejected' | 'unavailable';
  /** The model, agent or handler that was asked. */
  by?: string;
  reason?: string;
  /** From the code in the file to the code that was proposed. */
  diff?: string;
}

export interface TraceEntry {
  node: string;
  intent: string;
  /** The level's label, such as `L0 (Pure)`. */
  safety: string;
  status: NodeStatus;
  duration_ms: number;
  /** The result. A node that failed has `{error}`, and one that was blocked or skipped has `{reason}`. */
  output: Json;
  validation_results: ValidationResult[];
  language: string;
  /** Where the node starts in the source. */
  line: number;
  /** The addresses of its ::OUT. */
  writes: string[];
  /** Its part of the root fingerprint. */
  commitment: string;
  depends_on?: string[];
  /** Set on a §FAIL node. One that nothing triggered is not in the trace. */
  handler?: true;
  asl_match?: string;
  asl_warnings?: string[];
  /** What its code needs beyond its tag. */
  effect_warnings?: string[];
  printed?: string;
  /** Where it failed. */
  at?: { file: string; line?: number; column?: number; text?: string };
  hint?: string;
  heal_log?: RepairEntry[];
  pre_heal_output?: Json;
  cached?: true;
  /** Its result is the one that the last run kept. */
  resumed?: true;
  /** How often it, or its elements, ran again. */
  retries?: number;
  /** Set on a §MAP. With ::FAILED it has that address, and the elements that failed. */
  map?: { over: string; failed_to?: string; failed?: Json };
  /** Why its values are redacted. */
  redacted?: string;
  /** The intent that released its result from a secret. */
  released?: string;
}

/** One sentence, if a map went on without some of its elements. */
export function describeFailedElements(map?: { failed_to?: string; failed?: unknown }): string[] {
  if (typeof map?.failed === 'string') return [`Some elements may have failed. ${map.failed_to} is secret.`];
  const failed = Array.isArray(map?.failed) ? map.failed : [];
  if (failed.length === 0) return [];
  const count = failed.length === 1 ? '1 element' : `${failed.length} elements`;
  return [`${count} failed, as ${map?.failed_to} lists. Element ${failed[0]?.index}: ${failed[0]?.error}`];
}

export interface RunLog {
  format: typeof RUN_FORMAT;
  sys: {
    execution_id: string;
    host_agent: string;
    timestamp_start: string;
    timestamp_end: string;
    global_status: 'SUCCESS' | 'PARTIAL_FAILURE';
    root_fingerprint: string;
    file: string;
    /** The label of the highest level that was allowed. */
    threshold: string;
  };
  /** By address, with its `$`, or by ::CTX key. */
  ledger: Record<string, Json>;
  /** In source order. */
  trace: TraceEntry[];
  telemetry: {
    total_duration_ms: number;
    /** Those that completed. The three counts add up to the trace's length. */
    nodes_executed: number;
    nodes_failed: number;
    nodes_skipped: number;
  };
}

/** A run, as a list shows it. */
export interface RunSummary {
  execution_id: string;
  file: string;
  time: string;
  status: RunLog['sys']['global_status'];
  root_fingerprint: string;
  telemetry: RunLog['telemetry'];
}

export type NodeEvent =
  | { kind: 'started'; node: string; intent: string }
  | { kind: 'repairing' | 'retrying'; node: string; intent: string; attempt: number }
  | {
      kind: 'finished';
      node: string;
      intent: string;
      status: NodeStatus;
      duration_ms: number;
      cached?: true;
      resumed?: true;
    };
