import * as z from 'zod/mini';
import { described } from '../../util/arguments.ts';
import { positive, section, text, texts } from './values.ts';

const fraction = z
  .number()
  .check(z.refine((value) => value >= 0 && value <= 1, 'is a fraction from 0 to 1: for 80%, write 0.8'));

/** The keys of assay.toml that say what a change may hold, and where it may be pushed. */
export const gateKeys = {
  gates: section({
    protected: described(texts, 'Globs for more paths that an agent may change only with your approval.'),
    allow_secrets: described(texts, 'Globs for files that may hold made-up secrets.'),
    max_file_mb: described(z._default(positive, 5), 'The largest file that a change may add.'),
    min_strength: described(z.optional(fraction), 'The share of mutants that tests must catch, from 0 to 1.'),
  }),
  push: section({
    protected: described(texts, 'Globs for branches that change only through pull requests.'),
    branches: described(texts, 'Globs for what a new branch may be called. With none, any name will do.'),
  }),
  generated: z._default(
    z.array(
      z.strictObject({
        files: described(
          z.array(text).check(z.minLength(1)),
          'Globs for files that must equal what the generator writes.',
        ),
        run: described(text, "The generator's command. It runs with no network."),
      }),
    ),
    () => [],
  ),
};
