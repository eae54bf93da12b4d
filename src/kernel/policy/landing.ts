import * as z from 'zod/mini';
import { described } from '../../util/arguments.ts';
import { section, text, texts } from './values.ts';

/**
 * The keys of assay.toml that say where and how admitted work lands.
 * None of them is an address: whoever writes a policy must not choose where its reader's token goes.
 */
export const landingKeys = {
  target: described(z._default(text, 'main'), 'The branch that work lands on.'),
  land: section({
    mode: described(
      z._default(z.enum(['branch', 'pr']), 'branch'),
      '`branch` commits to the local target branch. `pr` opens pull requests, and the other keys are for that.',
    ),
    remote: described(
      z.optional(text),
      'The name of the git remote, whose address ends in `OWNER/NAME`. `pr` needs it.',
    ),
    merge: described(
      z.optional(z.enum(['squash', 'rebase', 'merge', 'never'])),
      '`squash`, `rebase` or `merge`, or `never` to leave merging to you. By default, one that the repository allows.',
    ),
    checks: described(
      texts,
      'The checks on GitHub to wait for, besides the required ones. With none, Assay waits for all.',
    ),
    wait_minutes: described(
      z._default(z.number().check(z.nonnegative()), 30),
      "How long a wave waits for one commit's checks on GitHub. With `0`, a wave takes one step and ends.",
    ),
  }).check(
    z.refine(({ mode, remote }) => mode !== 'pr' || remote !== undefined, {
      path: ['mode'],
      message: 'is "pr", so [land] must name where to push, as in: remote = "origin"',
    }),
  ),
};
