import * as z from 'zod/mini';
import { section, text, texts } from './values.ts';

/**
 * The keys of assay.toml that say where and how admitted work lands.
 * None of them is an address: whoever writes a policy must not choose where its reader's token goes.
 */
export const landingKeys = {
  target: z._default(text, 'main'),
  land: section({
    mode: z._default(z.enum(['branch', 'pr']), 'branch'),
    remote: z.optional(text),
    merge: z.optional(z.enum(['squash', 'rebase', 'merge', 'never'])),
    checks: texts,
    wait_minutes: z._default(z.number().check(z.nonnegative()), 30),
  }).check(
    z.refine(({ mode, remote }) => mode !== 'pr' || remote !== undefined, {
      path: ['mode'],
      message: 'is "pr", so [land] must name where to push, as in: remote = "origin"',
    }),
  ),
};
