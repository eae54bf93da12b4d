import * as z from 'zod/mini';
import { described } from '../../util/arguments.ts';
import { text } from './values.ts';

/** The keys of assay.toml that name the model which writes, repairs and audits pipelines. */
export const modelKeys = {
  model: z.optional(
    z.strictObject({
      name: described(z.optional(text), 'The model. For Anthropic, the default is `claude-sonnet-5-5`.'),
      base_url: described(
        z.optional(text),
        'Its address. For Anthropic, the default is `ANTHROPIC_BASE_URL`, or else the public API.',
      ),
      provider: described(
        z.optional(z.enum(['anthropic', 'openai'])),
        '`anthropic`, or `openai` for any compatible API. With `base_url`, the default is `openai`.',
      ),
      key_env: described(
        z.optional(text),
        'The variable that holds its key. For Anthropic, the default is `ANTHROPIC_API_KEY`. Others get no key by default.',
      ),
      agent: described(
        z.optional(text),
        "An agent that makes repairs in place of the model. It sees only the node's code.",
      ),
    }),
  ),
};
