import * as z from 'zod/mini';
import { count, positive, section, text } from './values.ts';

/** The keys of assay.toml that say how tasks are briefed and bounded. */
export const fleetKeys = {
  reviewer: z.optional(text),
  examiner: z.optional(z.union([text, z.literal(false)], "must be an agent's name in quotes, or false")),
  watchdog: section({ remote: z.optional(text) }),
  brief: section({ files: z._default(z.array(text), () => ['**/AGENTS.md', '**/CLAUDE.md', '.claude/rules/**/*.md']) }),
  limits: section({
    lanes: z._default(count, 4),
    minutes: z._default(positive, 30),
    idle_minutes: z._default(positive, 10),
    memory_mb: z._default(count, 8192),
    disk_mb: z._default(count, 16_384),
    task_usd: z._default(positive, 5),
    day_usd: z._default(positive, 50),
    task_tokens: z._default(count, 10_000_000),
    day_tokens: z.optional(count),
    keep_days: z._default(positive, 30),
  }),
};
