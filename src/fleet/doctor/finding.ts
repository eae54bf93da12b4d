import type { SourceLocation } from '../../kernel/errors.ts';
import type { Reason } from '../../kernel/reason.ts';

export type Subject = 'git' | 'policy' | 'key' | 'sandbox' | 'agent' | 'baseline' | 'canary';

export interface Remark {
  /** After a `warning` tasks can still be worked. */
  status: 'ok' | 'warning' | 'failed';
  message: string;
  /** The fix. */
  hint?: string;
  at?: SourceLocation;
  reasons?: Reason[];
}

/** With what later steps need, where it was found. */
export type Result<T> = Remark & { value?: T };

export interface Finding extends Remark {
  subject: Subject;
}

export const ok = (message: string): Remark => ({ status: 'ok', message });
export const warning = (message: string, hint?: string): Remark => ({ status: 'warning', message, hint });
export const failed = (message: string, hint?: string): Remark => ({ status: 'failed', message, hint });
