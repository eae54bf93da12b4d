import * as z from 'zod/mini';
import { positive, section, text, texts } from './values.ts';

/** The keys of assay.toml that say what a change may hold, and where it may be pushed. */
export const gateKeys = {
  gates: section({ protected: texts, allow_secrets: texts, max_file_mb: z._default(positive, 5) }),
  push: section({ protected: texts, branches: texts }),
  generated: z._default(z.array(z.strictObject({ files: z.array(text).check(z.minLength(1)), run: text })), () => []),
};
