import * as z from 'zod/mini';
import { TASK_STATES } from '../../tasks/task.ts';

const count = z.optional(z.pipe(z.coerce.number(), z.int().check(z.minimum(0))));
const text = z.optional(z.string());

/** All that the page's GET routes take. */
export const query = z.strictObject({
  attempt: count,
  last: count,
  to: count,
  offset: count,
  text,
  path: text,
  since: text,
  state: z.optional(z.enum(TASK_STATES)),
});
