import type { Reason } from '../../../kernel/reason.ts';

export function refusal(code: string, file: string, message: string, line?: number): Reason {
  return { code, outcome: 'refused', audience: 'anyone', message, where: { file, ...(line && { line }) } };
}
