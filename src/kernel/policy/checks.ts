import * as z from 'zod/mini';
import { CHECK_RUNNERS } from '../../languages/runners.ts';
import { count, positive, section, text, texts, variables } from './values.ts';

const plainPath = text.check(
  z.refine(
    (path) => !/(^|\/)\.{0,2}(\/|$)/.test(path),
    'must be the path of a file from the root, as in "config/.env"',
  ),
);

const check = z
  .strictObject({
    name: text,
    run: z.optional(text),
    pipeline: z.optional(text),
    runner: z.optional(z.enum(CHECK_RUNNERS)),
    report: z.optional(text),
    env: variables,
    /** In seconds. */
    timeout: z._default(positive, 600),
    memory_mb: z._default(count, 4096),
    disk_mb: z._default(count, 16_384),
  })
  .check(z.refine(({ run, pipeline }) => Boolean(run) !== Boolean(pipeline), 'needs either run or pipeline'))
  .check(z.refine(({ runner, report }) => runner !== 'junit' || report, 'needs a report, since its runner is junit'))
  .check(z.refine(({ runner, report }) => runner || !report, 'needs a runner to read its report, such as junit'))
  .check(z.refine(({ runner, pipeline }) => !(runner && pipeline), 'is a pipeline, and so takes no runner'));

export type Check = z.output<typeof check>;

/** The keys of assay.toml that say how a tree is built and tested. */
export const checkKeys = {
  setup: section({
    run: z.optional(text),
    inputs: texts,
    outputs: texts,
    build: z.optional(text),
    /** Runs against the services once, and each later instance starts from what it left. */
    seed: z.optional(text),
    /** Ignored files of the user's checkout. */
    copy: z._default(z.array(plainPath), () => []),
    hosts: texts,
    /** Submodules and Git LFS files that the checks can do without. */
    absent: texts,
    env: variables,
  }),
  check: z._default(
    z.array(check).check(z.refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'repeats a name')),
    () => [],
  ),
  tests: section({ files: texts, heldout: texts, known_failures: texts }),
};
