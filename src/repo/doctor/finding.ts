import type { Reason } from '../../kernel/reason.ts';
import type { SourceLocation } from '../../util/errors.ts';

export type DoctorTopic =
  'git' | 'policy' | 'key' | 'sandbox' | 'agent' | 'github' | 'service' | 'version' | 'baseline' | 'canary';

export interface DoctorNote {
  /** After a `warning` tasks can still be worked. */
  status: 'ok' | 'warning' | 'failed';
  message: string;
  /** The fix. */
  hint?: string;
  at?: SourceLocation;
  reasons?: Reason[];
}

/** With what later steps need, where it was found. */
export type DoctorResult<T> = DoctorNote & { value?: T };

export interface DoctorFinding extends DoctorNote {
  subject: DoctorTopic;
}

export const ok = (message: string): DoctorNote => ({ status: 'ok', message });
export const warning = (message: string, hint?: string): DoctorNote => ({ status: 'warning', message, hint });
export const failed = (message: string, hint?: string): DoctorNote => ({ status: 'failed', message, hint });
