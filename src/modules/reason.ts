import { type Reason, refusal } from '../kernel/reason.ts';
import { AssayError, errorCode, type SourceLocation } from '../util/errors.ts';

/** A reason that may point into a file which a person wrote. */
export interface ModuleReason extends Reason {
  at?: SourceLocation;
  hint?: string;
}

export function moduleReason(code: string, message: string, more: Partial<ModuleReason>): ModuleReason {
  const where = more.at && { file: more.at.file, line: more.at.line };
  return { ...refusal(code, message, { where }), ...more };
}

export function reasonOf(error: unknown, more: Partial<ModuleReason> = {}): ModuleReason {
  if (!(error instanceof AssayError)) throw error;
  return moduleReason(error.code, error.message, { at: error.at, hint: error.hint, ...more });
}

/** For what stopped a module from being judged. What would stop every other too is thrown again. */
export function errorReasonOf(error: unknown, signal?: AbortSignal): ModuleReason {
  signal?.throwIfAborted();
  if (errorCode(error) === 'no-sandbox') throw error;
  return reasonOf(error, { outcome: errorCode(error) === 'no-callee' ? 'refused' : 'error' });
}

export function errorOf({ code, message, hint, at }: ModuleReason): AssayError {
  return new AssayError(code, message, { hint, at, exitCode: 1 });
}

export function requireReadable<T extends object>(reading: T | { faults: ModuleReason[] }): T {
  const [fault] = 'faults' in reading ? reading.faults : [];
  if (fault) throw errorOf(fault);
  return reading as T;
}
