import { AssayError, type SourceLocation } from '../util/errors.ts';

/** Something wrong with a pipeline's source, as a compiler would report it. */
export interface Fault {
  severity: 'error' | 'warning';
  /** Stable, and listed in the docs. */
  code: string;
  message: string;
  hint?: string;
  at: SourceLocation;
}

/** A pipeline that cannot start. Its message and place are those of the first error in `faults`. */
export class InvalidPipeline extends AssayError {
  constructor(readonly faults: Fault[]) {
    const { message = 'The pipeline is not valid.', at, hint } = faults.find(isError) ?? {};
    super('invalid-pipeline', message, { at, hint, exitCode: 1 });
  }
}

export function isError(fault: Fault): boolean {
  return fault.severity === 'error';
}

/** One fault in plain text, for a model or a client. */
export function describeFault({ message, hint, at }: Fault): string {
  const place = [at.file, at.line, at.column].filter(Boolean).join(':');
  return `${place}: ${message}${hint ? ` ${hint}` : ''}`;
}
