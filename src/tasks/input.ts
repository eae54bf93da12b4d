import * as z from 'zod/mini';
import { described } from '../util/arguments.ts';
import { CLEARABLE } from './task.ts';

const optional = <S extends z.ZodMiniType>(schema: S, description: string) =>
  z.optional(described(schema, description));

/** What anyone may say of a new task. None of it weakens the judge, or names a folder of the host. */
export const taskInput = z.strictObject({
  prompt: described(z.string(), 'What to do. Its first line is the title.'),
  id: optional(z.string(), 'A name for the task. The default is t1, t2 and so on.'),
  agent: optional(z.string(), "The agent that works it. The default is the policy's."),
  owns: optional(z.array(z.string()), 'Globs for the only paths that it may change.'),
  after: optional(z.array(z.string()), 'Tasks that must land before it starts.'),
  priority: optional(z.int(), 'Higher goes first. The default is 0.'),
  label: optional(z.string(), 'On a cluster, only workers with this label take it.'),
  attempts: optional(z.int().check(z.minimum(1)), 'How many attempts may be refused. The default is 3.'),
  stages: optional(z.boolean(), 'One lane writes the tests, another the code, and a third reviews.'),
  review: optional(z.boolean(), 'A read-only agent reviews it, with a veto.'),
});

/** A person may do what an agent may not. */
export const personsTaskInput = z.extend(taskInput, {
  proof: z.optional(z.enum(['red-green', 'unchanged'])),
  exam: z.optional(z.boolean()),
  onto: z.optional(z.string()),
});

/** What turns the shape of a new task into that of an edit, once its `id` is left out. */
export const editFields = { prompt: z.optional(z.string()), clear: z.optional(z.array(z.enum(CLEARABLE))) };
