import * as z from 'zod/mini';
import { CHECK_RUNNERS } from '../../languages/runners.ts';
import { described } from '../../util/arguments.ts';
import { count, positive, section, text, texts, variables } from './values.ts';

const plainPath = text.check(
  z.refine(
    (path) => !/(^|\/)\.{0,2}(\/|$)/.test(path),
    'must be the path of a file from the root, as in "config/.env"',
  ),
);

const check = z
  .strictObject({
    name: described(text, 'A unique name.'),
    run: described(z.optional(text), 'A shell command. It runs with no network, in a fresh copy of the repository.'),
    pipeline: described(z.optional(text), 'A pipeline file to run in place of `run`.'),
    runner: described(
      z.optional(z.enum(CHECK_RUNNERS)),
      'The test tool, such as `vitest`. Without it, Assay sees only the exit code, and no test counts as proof.',
    ),
    report: described(z.optional(text), 'A glob for the JUnit files that the command writes.'),
    env: described(variables, 'Environment variables for this check.'),
    timeout: described(z._default(positive, 600), 'The time limit, in seconds.'),
    memory_mb: described(z._default(count, 4096), 'The memory limit, for all of its processes together.'),
    disk_mb: described(z._default(count, 16_384), 'How much it may write.'),
  })
  .check(z.refine(({ run, pipeline }) => Boolean(run) !== Boolean(pipeline), 'needs either run or pipeline'))
  .check(z.refine(({ runner, report }) => runner !== 'junit' || report, 'needs a report, since its runner is junit'))
  .check(z.refine(({ runner, report }) => runner || !report, 'needs a runner to read its report, such as junit'))
  .check(z.refine(({ runner, pipeline }) => !(runner && pipeline), 'is a pipeline, and so takes no runner'));

export type Check = z.output<typeof check>;

/** The keys of assay.toml that say how a tree is built and tested. */
export const checkKeys = {
  setup: section({
    run: described(
      z.optional(text),
      'The command that installs dependencies. It reaches only your package registries and `hosts`.',
    ),
    inputs: described(
      texts,
      'Globs. `run` runs again when one of these files changes. With none, it runs for each new base commit.',
    ),
    outputs: described(texts, 'Globs for what `run` installs, such as `node_modules`.'),
    build: described(z.optional(text), 'A command that runs before each check, with no network.'),
    seed: described(z.optional(text), 'A command that fills the services once, such as your migrations.'),
    copy: described(
      z._default(z.array(plainPath), () => []),
      'Ignored files, such as `.env`, to copy from your checkout into sandboxes.',
    ),
    hosts: described(texts, 'More hosts that `run` may reach: `name`, `name:port` or `*.suffix`.'),
    absent: described(
      texts,
      'Globs for submodules and Git LFS files that the checks do not need. If any other is missing, no task starts.',
    ),
    env: described(
      variables,
      "Environment variables for setup, the build, generators, checks and agents. `PATH` may use the sandbox's `$PATH`.",
    ),
  }),
  check: z._default(
    z.array(check).check(z.refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'repeats a name')),
    () => [],
  ),
  tests: section({
    files: described(
      texts,
      'Globs for tests and their helpers, in place of the usual folders. A file that is named like a test always counts.',
    ),
    heldout: described(texts, 'Globs for tests that agents never see. `heldout/**` always counts.'),
    known_failures: described(texts, 'Tests, files or whole checks that are allowed to fail already.'),
  }),
};
