import type { Ending } from '../../sandbox/sandbox.ts';
import { LIMITS, megabytes } from '../limits.ts';
import type { JsonText } from '../value.ts';

/** One run of one body. */
export interface GuestCall {
  /** With each address spelt as a variable of its language. */
  code: string;
  inputs: [variable: string, json: JsonText][];
  env: Record<string, string>;
}

export interface Frame {
  /** In the body, from 0. */
  row: number;
  /** The function, unless it is the body itself. */
  name?: string;
}

export interface GuestFailure {
  message: string;
  /** The same, with nothing in it that the guest computed. */
  gist: string;
  /** Innermost last. */
  frames: Frame[];
}

export type GuestOutcome = { printed: string } & ({ json: JsonText } | { failure: GuestFailure });

export interface CallLimits {
  seconds: number;
  memoryMb: number;
  diskMb: number;
}

/** In Python and a shell, the variable for `$name` is this and then `name`. */
export const VARIABLE_PREFIX = '_assay_';

/** A failure in Assay's own words. */
export function failed(message: string, printed = ''): GuestOutcome {
  return { printed, failure: { message, gist: message, frames: [] } };
}

export function overLimit(ending: Ending, { seconds, memoryMb, diskMb }: CallLimits): string | undefined {
  if (ending.kind !== 'over-limit') return undefined;
  if (ending.limit === 'memory') return `It ran out of memory (${memoryMb} MB).`;
  if (ending.limit === 'disk') return `It wrote more to disk than its limit allows (${diskMb} MB).`;
  if (ending.limit === 'output') return `It printed more than ${megabytes(LIMITS.printedBytes)}.`;
  return ending.limit === 'processes' ? 'It started too many processes.' : `It ran out of time (${seconds} s).`;
}
