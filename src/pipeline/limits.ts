const MB = 2 ** 20;

/** Past these, Assay refuses. docs/pipelines.md lists them. */
export const LIMITS = {
  sourceBytes: 64 * MB,
  nodes: 100_000,
  /** One Python, JavaScript or shell body. */
  codeBytes: MB,
  /** In an expression, a guest's interpolations or a value. */
  nesting: 256,
  valueBytes: 64 * MB,
  /** All results of a run together, each counted once for the trace and once for each of its addresses. */
  runBytes: 400 * MB,
  mapLength: 1_000_000,
  printedBytes: 64 * MB,
  /** Of one RETRY, and of _retries. */
  retries: 20,
};

export const DEFAULT_TIMEOUT_SECONDS = 300;
export const DEFAULT_MEMORY_MB = 2048;

export const HOST_PATTERN = /^(\[[\da-f:.]+\]|(\*\.)?[\w.-]+)(:\d{1,5})?$/i;
export const HOST_FORM = 'name, name:port or *.suffix, with no scheme or path';

export function megabytes(bytes: number): string {
  return `${bytes / MB} MB`;
}
