import * as z from 'zod/mini';
import { CUT_SHORT, type ReportEntry } from './report.ts';
import type { Sources } from './sources.ts';

const line = z.object({
  file: z._default(z.string(), ''),
  name: z.optional(z.string()),
  status: z.enum(['ready', 'started', 'finished', 'passed', 'failed', 'skipped']),
  message: z.optional(z.string()),
  ms: z.optional(z.number()),
  retried: z.optional(z.literal(true)),
});

/** What the hooks for node:test, Mocha and unittest write. */
export function readJsonLines(text: string, sources: Sources): ReportEntry[] {
  const lines = text
    .split('\n')
    .filter(Boolean)
    .map((json) => line.parse(JSON.parse(json)));
  const finished = lines.some(({ status }) => status === 'finished');
  return lines.flatMap(({ file, status, ...rest }): ReportEntry | ReportEntry[] => {
    if (status === 'ready' || status === 'finished' || (status === 'started' && finished)) return [];
    if (status !== 'started') return { ...rest, file: sources.fileAt(file), status };
    return file ? { file: sources.fileAt(file), status: 'unfinished' } : CUT_SHORT;
  });
}
