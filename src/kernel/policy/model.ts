import * as z from 'zod/mini';
import { text } from './values.ts';

/** The keys of assay.toml that name the model which writes and repairs pipelines. */
export const modelKeys = {
  model: z.optional(z.strictObject({ name: z.optional(text), base_url: z.optional(text) })),
};
