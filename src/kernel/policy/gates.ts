import * as z from 'zod/mini';
import { positive, section, text, texts } from './values.ts';

const fraction = z
  .number()
  .check(z.refine((value) => value >= 0 && value <= 1, 'is a fraction from 0 to 1: for 80%, write 0.8'));

/** The keys of assay.toml that say what a change may hold, and where it may be pushed. */
export const gateKeys = {
  gates: section({
    protected: texts,
    allow_secrets: texts,
    max_file_mb: z._default(positive, 5),
    min_strength: z.optional(fraction),
  }),
  push: section({ protected: texts, branches: texts }),
  generated: z._default(z.array(z.strictObject({ files: z.array(text).check(z.minLength(1)), run: text })), () => []),
};
