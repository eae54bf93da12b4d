import * as z from 'zod/mini';
import { text, texts } from './values.ts';

const agent = z.strictObject({
  command: z.optional(z.array(z.string()).check(z.minLength(1))),
  hosts: texts,
  env: texts,
  model: z.optional(text),
  base_url: z.optional(text),
});

export type AgentSettings = z.output<typeof agent>;

/** The keys of assay.toml that say who proposes, and in which sandbox everything runs. */
export const agentKeys = {
  agent: z._default(text, 'claude'),
  agents: z._default(z.record(z.string(), agent), () => ({})),
  sandbox: z._default(z.enum(['auto', 'bubblewrap', 'docker', 'podman']), 'auto'),
  image: z.optional(text),
};
