import { describeFault, type Fault, InvalidPipeline, isError } from '../pipeline/fault.ts';
import { asAssayError, messageOf } from '../util/errors.ts';

const MOST_FAULTS = 50;

/** A failure, as every caller gets it. */
export interface ErrorReply {
  error: string;
  code: string;
  hint?: string;
  faults?: Fault[];
}

const STATUSES = {
  400: /^(usage|bad-request|bad-input|no-model|bad-file|bad-task|not-utf8|invalid-pipeline|no-secret|secret-refused)$/,
  401: /^no-token$/,
  403: /^(foreign-|needs-person$)/,
  404: /^(unknown-|no-such-|no-work$)/,
  409: /^(wrong-state|wave-running|cannot-restore|work-left-behind|cannot-submit|revert-conflicts|task-exists|no-repository|no-policy|no-target|no-branch)$/,
  413: /^too-large$/,
  422: /^no-plan$/,
  429: /^busy$/,
  503: /^(interrupted|no-sandbox)$/,
} as const;

export function statusOf({ code }: ErrorReply): keyof typeof STATUSES | 500 {
  const [status = 500] = Object.entries(STATUSES).find(([, codes]) => codes.test(code)) ?? [];
  return Number(status) as keyof typeof STATUSES | 500;
}

export function failureOf(thrown: unknown): ErrorReply {
  if (thrown instanceof InvalidPipeline) {
    const faults = thrown.faults.filter(isError).slice(0, MOST_FAULTS);
    return { error: faults.map(describeFault).join('\n'), code: thrown.code, faults };
  }
  const error = asAssayError(thrown);
  if (error) return { error: error.message, code: error.code, hint: error.hint };
  if (process.env.ASSAY_DEBUG) console.error(thrown);
  const hint = 'This is a bug. Start the server with ASSAY_DEBUG=1 to see where, and please report it.';
  return { error: `Assay failed unexpectedly: ${messageOf(thrown)}`, code: 'internal', hint };
}
