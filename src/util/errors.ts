/** A place in a file that a person wrote. Lines and columns count from 1. */
export interface SourceLocation {
  file: string;
  line?: number;
  column?: number;
  /** The line itself. */
  text?: string;
}

export interface ErrorDetails {
  /** What to do next. */
  hint?: string;
  at?: SourceLocation;
  /** 1: the thing asked about is invalid. 2, the default: bad usage, or Assay could not judge. */
  exitCode?: 1 | 2;
  cause?: unknown;
}

/** A failure that a person can act on. Anything else that is thrown is a bug in Assay. */
export class AssayError extends Error {
  readonly code: string;
  readonly hint: string | undefined;
  readonly at: SourceLocation | undefined;
  readonly exitCode: 1 | 2;

  constructor(code: string, message: string, { hint, at, exitCode = 2, cause }: ErrorDetails = {}) {
    super(message, { cause });
    this.name = 'AssayError';
    this.code = code;
    this.hint = hint;
    this.at = at;
    this.exitCode = exitCode;
  }
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** For where any failure means the same as no answer. */
export function orElse<T, F = undefined>(ask: () => T, fallback?: F): T | F {
  try {
    return ask();
  } catch {
    return fallback as F;
  }
}

/** Undefined where it fails with one of these codes. */
export function tolerating<T>(codes: string[], ask: () => T): T | undefined {
  try {
    return ask();
  } catch (error) {
    return ignoring(...codes)(error);
  }
}

/** The same, for a promise's `catch`. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes(errorCode(error) ?? '')) throw error;
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function diskFull(cause: unknown): AssayError {
  return new AssayError('disk-full', 'The disk is full.', {
    hint: 'Free some space and run the command again. Nothing that was recorded is lost.',
    cause,
  });
}

export const HOW_TO_RESTORE =
  '`assay log restore` brings the log back as of its last checkpoint, or from an export that you name. ' +
  '`assay log restart` begins a new one. Neither deletes anything.';

/** Words the failures of the machine, which can come from any file or database call. Undefined means a bug. */
export function asAssayError(error: unknown): AssayError | undefined {
  if (error instanceof AssayError) return error;
  const code = errorCode(error) ?? '';
  // In WAL mode a full disk first shows as a failure to grow the shared-memory file.
  if (/^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_SHMSIZE)$/.test(code)) return diskFull(error);
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return new AssayError('log-lost', `The log is damaged: ${messageOf(error)}.`, {
      hint: HOW_TO_RESTORE,
      cause: error,
    });
  }
  if (code.startsWith('SQLITE_')) {
    return new AssayError('database', `The log's database failed: ${messageOf(error)}`, { cause: error });
  }
  if (error instanceof Error && 'syscall' in error) return new AssayError('system', error.message, { cause: error });
  return undefined;
}
