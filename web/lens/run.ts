import { type AuditedLog, readLog } from '../../src/pipeline/audit/read-log.ts';

export interface Run extends AuditedLog {
  /** Each name's place in the trace. */
  places: Map<string, number>;
}

const { rawJSON } = JSON as { rawJSON?(text: string): unknown };
/** Only where a value may hold a long integer or a `1.0` is the slower, exact reading worth its time. */
const MAY_BE_INEXACT = /[:[,]\s*-?(\d{16}|\d+\.\d*0\b)/;

/** Throws an AssayError that says what is wrong with the text. */
export function readRun(text: string, name: string): Run {
  const log = readLog(text, name);
  if (rawJSON && MAY_BE_INEXACT.test(text)) {
    const exact: AuditedLog = JSON.parse(text, keepDigits);
    log.ledger = exact.ledger;
    for (const [index, node] of log.trace.entries()) {
      Object.assign(node, { output: exact.trace[index]?.output, pre_heal_output: exact.trace[index]?.pre_heal_output });
    }
  }
  return { ...log, places: new Map(log.trace.map(({ node }, index) => [node, index])) };
}

function keepDigits(_: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === 'number' && context?.source ? rawJSON?.(context.source) : value;
}

export function wasRepaired({ heal_log }: Run['trace'][number]): boolean {
  const last = heal_log.at(-1);
  return typeof last === 'object' && last.outcome === 'accepted';
}
