import * as z from 'zod/mini';
import { section, text } from './values.ts';

/** The keys of assay.toml that say where and how admitted work lands. */
export const landingKeys = {
  target: z._default(text, 'main'),
  land: section({ mode: z._default(z.enum(['branch', 'pr']), 'branch'), remote: z.optional(text) }),
};
