import * as z from 'zod/mini';
import { described } from '../../util/arguments.ts';
import { count, positive, section, text } from './values.ts';

/** The keys of assay.toml that say how tasks are briefed and bounded. */
export const fleetKeys = {
  reviewer: described(z.optional(text), "The agent that reviews. By default, the task's own."),
  examiner: described(
    z.optional(z.union([text, z.literal(false)], "must be an agent's name in quotes, or false")),
    "The agent that writes each task's exam, or `false` for no exams. By default, the task's own.",
  ),
  watchdog: section({
    remote: described(z.optional(text), 'The git remote to push backups to. Without it, they stay on this machine.'),
  }),
  brief: section({
    files: described(
      z._default(z.array(text), () => ['**/AGENTS.md', '**/CLAUDE.md', '.claude/rules/**/*.md']),
      'Globs for the instruction files that every agent is given.',
    ),
  }),
  limits: section({
    lanes: described(z._default(count, 4), 'How many tasks run at once.'),
    minutes: described(z._default(positive, 30), 'The time limit for one run of an agent.'),
    idle_minutes: described(
      z._default(positive, 10),
      'How long an agent may go without output or a reply from its model.',
    ),
    memory_mb: described(z._default(count, 8192), 'The memory limit for each agent.'),
    disk_mb: described(z._default(count, 16_384), 'How much each agent, and `[setup]`, may write.'),
    task_usd: described(z._default(positive, 5), 'The budget for one task, over all its attempts.'),
    day_usd: described(
      z._default(positive, 50),
      'The budget for the last 24 hours, for tasks, `module fill` and pipelines together.',
    ),
    task_tokens: described(z._default(count, 10_000_000), 'Like `task_usd`, for tokens with no known price.'),
    day_tokens: described(
      z.optional(count),
      'Like `day_usd`, for tokens with no known price. By default, 2,000,000 for each dollar of `day_usd`.',
    ),
    keep_days: described(
      z._default(positive, 30),
      'How long `gc` keeps the transcripts and snapshots of landed tasks.',
    ),
  }),
};
