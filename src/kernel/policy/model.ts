import * as z from 'zod/mini';
import { text } from './values.ts';

/** The keys of assay.toml that name the model which writes, repairs and audits pipelines. */
export const modelKeys = {
  model: z.optional(
    z.strictObject({
      name: z.optional(text),
      base_url: z.optional(text),
      provider: z.optional(z.enum(['anthropic', 'openai'])),
      /** The variable that holds the key. */
      key_env: z.optional(text),
      /** Repairs go to this agent instead. */
      agent: z.optional(text),
    }),
  ),
};
